"""Sends one request through the `openai` SDK, and turns its failure into a `ModelError`."""

import asyncio
from collections.abc import Callable
from typing import Any

import openai

from gofer.services.base.model import errors
from gofer.services.base.model.errors import ModelError
from gofer.services.base.model.reply import Reply


class ModelTransport:
    def __init__(self, base_url: str, timeout: float) -> None:
        self._timeout = timeout
        # The key is sent with each request. The SDK insists on one here, and would otherwise
        # read OPENAI_API_KEY and send it to this server.
        self._sdk = openai.AsyncOpenAI(base_url=base_url, api_key="none", max_retries=0)
        self._create = self._sdk.chat.completions.with_streaming_response.create

    async def get(self, path: str, key: str | None) -> object:
        """Returns the parsed answer, or None if the server has no such route."""
        options: openai.RequestOptions = {"headers": _authorization(key), "timeout": 15}
        try:
            return await self._sdk.get(path, cast_to=object, options=options)
        except openai.APIError as error:
            if getattr(error, "status_code", None) not in (404, 405, 501):
                raise self._explain(error, key) from None
        return None

    async def close(self) -> None:
        await self._sdk.close()

    async def stream(
        self, request: dict[str, Any], key: str | None, reply: Reply, on_text: Callable[[str], None]
    ) -> None:
        try:
            # Keep-alive comments reset the SDK's read timeout, so the whole call has its own.
            async with (
                asyncio.timeout(self._timeout),
                self._create(
                    model=request["model"],
                    messages=[],
                    stream=True,
                    stream_options={"include_usage": True},
                    # The request goes as it is, since the SDK's walk over typed messages is slow.
                    extra_body=request,
                    extra_headers=_authorization(key),
                ) as response,
            ):
                if "json" in response.headers.get("content-type", ""):
                    # The body is an error, or a whole reply that was not streamed.
                    _add(reply, await response.json(), key)
                else:
                    async for chunk in await response.parse(to=openai.AsyncStream[object]):
                        _add(reply, chunk, key)
                        on_text(reply.text_so_far())
        except TimeoutError:
            raise errors.unavailable(f"no full reply in {self._timeout:g} seconds") from None
        except openai.APIError as error:
            raise self._explain(error, key) from None
        except (ValueError, TypeError, AttributeError):
            raise errors.unavailable("its reply is not a chat completion") from None
        if reply.finish_reason in (None, "error"):
            raise errors.unavailable("its reply broke off")

    def _explain(self, error: openai.APIError, key: str | None) -> ModelError:
        if isinstance(error, openai.APIConnectionError):
            return errors.unavailable(f"no connection to {self._sdk.base_url.host}")
        if isinstance(error, openai.APIStatusError):
            after = error.response.headers.get("retry-after", "")
            wait = float(after) if after.replace(".", "", 1).isdecimal() else 0
            return errors.from_response(error.status_code, error.body, key, wait)
        return errors.from_response(None, error.body, key)


def _add(reply: Reply, chunk: Any, key: str | None) -> None:
    chunk = chunk[0] if isinstance(chunk, list) and chunk else chunk
    for holder in (chunk, *(chunk.get("choices") or [])):
        if holder.get("error"):
            raise errors.from_response(None, holder["error"], key)
    reply.add(chunk)


def _authorization(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key or 'none'}"}
