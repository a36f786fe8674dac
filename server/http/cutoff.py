"""Ends a request that outlives the sign-in or the token that it came with."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from sqlalchemy.exc import OperationalError
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gofer.server.http.error_responses import failure

POLL_SECONDS = 1


class Cutoff:
    """Middleware for one request. One that has no answer yet gets 401, and a stream is closed."""

    def __init__(self, app: ASGIApp, is_current: Callable[[], Awaitable[bool]]) -> None:
        self._app, self._is_current = app, is_current
        self._headers: Headers | None = None  # These are set once the answer has begun.
        self._is_over = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def until_over(message: Message) -> None:
            if self._is_over:
                return
            if message["type"] == "http.response.start":
                self._headers = Headers(raw=message.get("headers", []))
            elif message["type"] == "http.response.body":
                self._is_over = not message.get("more_body")
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        work = asyncio.ensure_future(self._app(scope, receive, until_over))
        try:
            if await self._is_outlived_by(work):
                self._is_over = True
                await self._cut(work, scope, receive, send)
            else:
                await work
        finally:
            if work.cancel():
                await asyncio.wait([work])
        return None

    async def _is_outlived_by(self, work: asyncio.Future[None]) -> bool:
        while not (await asyncio.wait([work], timeout=POLL_SECONDS))[0] and not self._is_over:
            with suppress(OperationalError):  # Nothing new can be read during an outage either.
                if not await self._is_current():
                    return not self._is_over and not work.done()
        return False

    async def _cut(
        self, work: asyncio.Future[None], scope: Scope, receive: Receive, send: Send
    ) -> None:
        """Ends the answer. A download is broken off, so that nobody takes a part for the whole."""
        if self._headers is None:
            said = "This sign-in or token was ended before the request had finished."
            await failure(401, "unauthorized", said)(scope, receive, send)
            await work  # Cancelling it could leave a change half made.
        elif self._headers.get("content-type", "").startswith("text/event-stream"):
            await send({"type": "http.response.body"})
