"""Connects to an MCP server over HTTP. Each of the SDK's requests is guarded, signed and capped."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import Signature
from gofer.services.base.outbound.requests import cause_of
from gofer.services.base.outbound.transport import GuardedTransport
from gofer.services.extensions.sources.link import MAX_RESPONSE_BYTES, SECONDS, Link

FORGOTTEN = "session_forgotten"


class RequestFailed(httpx2.RequestError):
    """Carries a `GoferError` through the SDK, which gives it as the cause of the failed request."""

    def __init__(self, error: GoferError) -> None:
        super().__init__(error.code)
        self.error = error


class HttpServer(httpx2.AsyncBaseTransport):
    is_alive = True  # Only a request can show that the server is gone.

    def __init__(self, link: Link) -> None:
        self.link = link
        self.secrets: set[str] = set()
        self._guarded = GuardedTransport(link.named)
        self._status = 200

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        timeout, headers = httpx2.Timeout(SECONDS, connect=5), {"User-Agent": "Gofer"}
        async with (
            httpx2.AsyncClient(
                transport=self, timeout=timeout, headers=headers, trust_env=False
            ) as client,
            streamable_http_client(
                self.link.source.location,
                http_client=client,
                max_sse_event_size=None,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    def diagnostics(self) -> str:
        return f"It answered with {self._status}." if self._status >= 400 else ""

    async def aclose(self) -> None:
        await self._guarded.aclose()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET" and "last-event-id" not in request.headers:
            return httpx2.Response(405)  # Gofer has no use for a standing stream of notifications.
        try:
            signature = await self.link.signature()
            response = await self._send(request, signature)
            if response.status_code == 401 and signature:
                await response.aclose()
                if renewed := await self.link.signature(signature):
                    response = await self._send(request, renewed)
            await self._check(request, response, is_signed=bool(signature))
        except GoferError as error:
            raise RequestFailed(error) from None
        return response

    async def _send(self, request: httpx2.Request, signature: Signature | None) -> httpx2.Response:
        """Signs a copy of the request, so that the client and the SDK never hold the secret."""
        body, options = await request.aread(), request.extensions
        copy = httpx2.Request(
            request.method, request.url, headers=request.headers, content=body, extensions=options
        )
        if signature:
            self.secrets.update(signature.secrets)
            signature.sign(copy)
        try:
            response = await self._guarded.handle_async_request(copy)
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            message = f"{request.url.host} could not be reached: {cause_of(error)}."
            raise GoferError("unreachable", message) from None
        self._status, headers = response.status_code, response.headers.copy()
        headers.pop("content-encoding", None)
        return httpx2.Response(self._status, headers=headers, stream=_CappedStream(response))

    async def _check(
        self, request: httpx2.Request, response: httpx2.Response, *, is_signed: bool
    ) -> None:
        if (status := response.status_code) < 300:
            return
        async with aclosing(response):
            body = b"" if status == 401 else await response.aread()
        name, challenge = self.link.source.name, response.headers.get("www-authenticate", "")
        if status == 401 or (status == 403 and "insufficient_scope" in challenge):
            raise self.link.sign_in_needed()
        if response.has_redirect_location:
            target = outbound.parsed(response.headers["location"], request.url)
            if is_signed or outbound.origin(target) != outbound.origin(request.url):
                message = f"{name} redirects to {outbound.origin(target)}{target.path}."
                raise GoferError("redirected", message, fix="Add the source by its final address.")
        # The specification answers an unknown session with 404, but servers made from the
        # TypeScript SDK's example answer 400.
        is_unknown = status == 404 or (status == 400 and b"session" in body.lower())
        if is_unknown and "mcp-session-id" in request.headers and request.method == "POST":
            raise GoferError(FORGOTTEN, f"{name} does not keep its sessions.")
        if status >= 500 and json.loads(request.content or "{}").get("method") == "tools/call":
            raise GoferError("no_answer", f"{name} answered with {status}.")


class _CappedStream(httpx2.AsyncByteStream):
    """Limits the size of a response, counting its bytes after decompression."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._response.aiter_bytes():
            if (size := size + len(chunk)) > MAX_RESPONSE_BYTES:
                message = f"The server sent over {MAX_RESPONSE_BYTES:,} bytes."
                raise RequestFailed(GoferError("too_large", message))
            yield chunk

    async def aclose(self) -> None:
        await self._response.aclose()
