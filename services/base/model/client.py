"""Calls the model, with retries and a fallback model."""

import asyncio
import importlib
import logging
import random
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gofer.services.base import monitoring
from gofer.services.base.model import errors, prompt_cache, usage
from gofer.services.base.model.access import ModelAccess
from gofer.services.base.model.errors import ModelError
from gofer.services.base.model.reply import Message, Reply
from gofer.services.base.storage import Store
from gofer.services.base.text import jsontext

if TYPE_CHECKING:
    from gofer.services.base.model.transport import ModelTransport

logger = logging.getLogger(__name__)
ATTEMPTS = 5
LONGEST_WAIT = 60
DOWN_SECONDS = 120  # A model that is down is tried again after this long.


class ModelClient:
    def __init__(
        self, access: ModelAccess, *, timeout: float, backoff: float, fallback: str | None = None
    ) -> None:
        self.access = access
        self._timeout = timeout
        self._backoff = backoff
        self._fallback = fallback
        self._down_until: dict[str, float] = {}  # The keys are models' names.
        self._alternate_roles = False
        self._transport: ModelTransport | None = None

    async def transport(self) -> "ModelTransport":
        """Loads the transport on first use, since importing the SDK takes a third of a start."""
        if self._transport is None:
            module = await asyncio.to_thread(
                importlib.import_module, "gofer.services.base.model.transport"
            )
            self._transport = self._transport or module.ModelTransport(
                self.access.base_url, self._timeout
            )
        return self._transport

    async def ask(
        self,
        store: Store,
        request: dict[str, Any],
        cause: dict[str, Any],
        on_text: Callable[[str], None] = lambda text: None,
    ) -> Message:
        """Returns the assistant's message.

        `on_text` is called with all the text so far. A retry starts that text again.
        """
        key = await self.access.required_key(store)
        # This leaves time for two calls that time out.
        attempt, give_up_at = 0, time.monotonic() + 1.5 * self._timeout
        while True:
            attempt += 1
            reply, sent = Reply(), self._with_fallback(request)
            began, outcome = time.monotonic(), "interrupted"
            try:
                on_text("")
                await self._stream(sent, key, reply, on_text)
                message: Message = jsontext.cleaned(reply.message())
                outcome = "ok"
                return message
            except ModelError as error:
                outcome = error.code
                if "alternate" in str(error) and not self._alternate_roles:
                    # Gemma's and Mistral's chat templates require that.
                    self._alternate_roles = True
                    continue
                is_down = error.code == "model_refused" or (
                    error.is_transient and (attempt > 1 or error.wait > LONGEST_WAIT)
                )
                if error.code == "model_refused" and _has_pictures(sent):
                    # The model may just be unable to read pictures, so it is not counted as down.
                    raise
                if is_down and self._fallback not in (None, sent["model"]):
                    logger.warning("Falling back from %s: %s", sent["model"], error)
                    self._down_until[sent["model"]] = time.monotonic() + DOWN_SECONDS
                    continue
                spent = attempt >= ATTEMPTS or time.monotonic() > give_up_at
                if not error.is_transient or spent or error.wait > LONGEST_WAIT:
                    raise
                logger.warning("Model call %d of %d failed: %s", attempt, ATTEMPTS, error)
                wait = max(error.wait, self._backoff * 2 ** (attempt - 1) * random.uniform(0.5, 1))
            finally:
                _measure(began, outcome, reply.usage)
                if reply.usage or reply.finish_reason:
                    model = reply.model or sent["model"]
                    await store.write(usage.record, model, reply.usage, cause)
            await asyncio.sleep(wait)

    async def check(self, key: str | None, model: str) -> list[str]:
        """Raises unless the server takes the key. Returns its models' names, if it lists them."""
        if key and not (key.isascii() and key.isprintable() and " " not in key):
            raise ModelError("bad_model_key", "That is not an API key.", fix="Paste the key alone.")
        # OpenRouter's /models needs no key, so it would not test one.
        path = "/key" if self.access.is_openrouter else "/models"
        if (answer := await (await self.transport()).get(path, key)) is None:
            hello = {"model": model, "messages": [{"role": "user", "content": "Say OK."}]}
            # The server lists no models, so a short call tests the key instead.
            await self._stream(hello, key, Reply(), lambda text: None)
            return []
        listed = answer.get("data") if isinstance(answer, dict) else None
        if isinstance(listed, dict) and listed.get("limit_remaining") == 0:
            raise errors.from_response(402, {}, key)
        return [model.get("id") for model in listed] if isinstance(listed, list) else []

    async def close(self) -> None:
        if self._transport:
            await self._transport.close()

    def _with_fallback(self, request: dict[str, Any]) -> dict[str, Any]:
        if self._down_until.get(request["model"], 0) < time.monotonic():
            return request
        # Reasoning is left out, since one model refuses what another has signed.
        messages = [
            {k: v for k, v in m.items() if "reasoning" not in k} for m in request["messages"]
        ]
        return {**request, "model": self._fallback, "messages": messages}

    async def _stream(
        self, request: dict[str, Any], key: str | None, reply: Reply, on_text: Callable[[str], None]
    ) -> None:
        if self._alternate_roles:
            request = {**request, "messages": _merge_user_turns(request["messages"])}
        request = prompt_cache.marked(request, by_block=self.access.is_openrouter)
        await (await self.transport()).stream(request, key, reply, on_text)


def _measure(began: float, outcome: str, used: dict[str, Any]) -> None:
    monitoring.count("model_calls", outcome)
    monitoring.timed("model_call_seconds", began)
    for kind, name in {"input": "prompt_tokens", "output": "completion_tokens"}.items():
        if isinstance(tokens := used.get(name), int) and tokens > 0:
            monitoring.count("model_tokens", kind, amount=tokens)


def _merge_user_turns(messages: list[Message]) -> list[Message]:
    merged: list[Message] = []
    for message in messages:
        if merged and merged[-1]["role"] == message["role"] == "user":
            message = {**message, "content": _joined(merged.pop()["content"], message["content"])}
        merged.append(message)
    return merged


def _joined(*contents: Any) -> Any:
    if all(isinstance(one, str) for one in contents):
        return "\n\n".join(contents)
    parts = [[{"type": "text", "text": one}] if isinstance(one, str) else one for one in contents]
    return [part for some in parts for part in some]


def _has_pictures(request: dict[str, Any]) -> bool:
    return any(isinstance(message["content"], list) for message in request["messages"])
