"""Keeps one connection to an MCP server.

Each connection has a task of its own, since the SDK's context managers must be entered and left by
the same task.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio
from mcp import Client
from mcp.client.extension import advertise
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.types import CONNECTION_CLOSED, PARSE_ERROR, Implementation

from gofer.services.base.errors import GoferError
from gofer.services.extensions.sources.link import SECONDS, Link
from gofer.services.extensions.sources.mcp.stdio import StdioServer
from gofer.services.extensions.sources.mcp.streamable_http import HttpServer, RequestFailed
from gofer.services.extensions.sources.mcp.translation import mend_listing
from gofer.services.extensions.sources.view_records import MEDIA_TYPE

T = TypeVar("T")
START_SECONDS = 45  # `npx` and `uvx` may have to download the server first.
CALL_SECONDS = SECONDS
IDLE_SECONDS = 300
CLOSE_SECONDS = 4
TIMEOUT = "timeout"


class McpSession:
    def __init__(self, server: StdioServer | HttpServer, made_from: object) -> None:
        self.made_from = made_from
        self._server = server
        self._client: Client | None = None
        self._failure: BaseException = ConnectionClosedError(CONNECTION_CLOSED, "it was closed")
        self._settled = asyncio.Event()
        self._ending = asyncio.Event()
        self._users = 0
        self._is_retired = False
        self._timer: asyncio.TimerHandle | None = None
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + START_SECONDS)
        self.task = asyncio.create_task(self._hold())

    @property
    def is_usable(self) -> bool:
        return self._server.is_alive and not self._is_retired and not self._ending.is_set()

    def retire(self) -> None:
        """Stops taking calls, and ends the session once those under way have finished."""
        self._is_retired = True
        if not self._users:
            self.end()

    def end(self) -> None:
        self._ending.set()
        self._scope.deadline = anyio.current_time() + (CLOSE_SECONDS if self._client else 0)

    async def ask(self, link: Link, request: Callable[[Client], Awaitable[T]]) -> T:
        """Makes one request.

        Its error is `no_answer` or `timeout` if it may have been carried out.
        """
        self._server.link = link
        self._users += 1
        if self._timer:
            self._timer.cancel()
        try:
            await self._settled.wait()
            if not self._client:
                raise self._explain(link, self._failure, was_sent=False)
            try:
                async with asyncio.timeout(CALL_SECONDS):
                    return await request(self._client)
            except GoferError:
                raise
            except Exception as error:
                raise self._explain(link, error, was_sent=True) from None
        finally:
            link.scrubber.add(*self._server.secrets)
            self._users -= 1
            if not self._users:
                wait = IDLE_SECONDS if self.is_usable else 0
                self._timer = asyncio.get_running_loop().call_later(wait, self.end)

    async def _hold(self) -> None:
        client = Client(
            self._server.streams(),
            client_info=Implementation(name="Gofer", version="1"),
            # The call has been made by then, so even a result that breaks its schema is wanted.
            validate_tool_results=False,
            cache=None,
            extensions=[advertise("io.modelcontextprotocol/ui", {"mimeTypes": [MEDIA_TYPE]})],
            middleware=[mend_listing],
        )
        try:
            with self._scope:
                async with client:
                    self._scope.deadline, self._client = float("inf"), client
                    self._settled.set()
                    await self._ending.wait()
            if self._scope.cancelled_caught and not self._ending.is_set():
                self._failure = TimeoutError()
        except Exception as error:
            self._failure = error
        finally:
            self._client = None
            self._ending.set()
            self._settled.set()

    def _explain(self, link: Link, error: BaseException, *, was_sent: bool) -> GoferError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        link.scrubber.add(*self._server.secrets)
        known = error.__cause__ if isinstance(error.__cause__, RequestFailed) else error
        known = known.error if isinstance(known, RequestFailed) else known
        if isinstance(known, GoferError):
            return GoferError(known.code, link.scrubber.json(str(known)))
        if isinstance(error, TimeoutError):
            seconds = CALL_SECONDS if was_sent else START_SECONDS
            code, cause = TIMEOUT, f"it took over {seconds:g} seconds"
        elif isinstance(error, MCPError) and error.code != PARSE_ERROR:
            is_lost = isinstance(error, ConnectionClosedError) or error.code == CONNECTION_CLOSED
            code, cause = "no_answer" if is_lost else "tool_failed", error.message
        else:
            # The error's text is left out, since it may quote part of a secret, which could not be
            # scrubbed.
            code, cause = "no_answer", f"its answer is not valid MCP ({type(error).__name__})"
        what = "failed" if was_sent else "could not be connected to"
        cause = link.scrubber.json(cause)[:2000].rstrip(".")
        message = f"{link.source.name} {what}: {cause}. {self._server.diagnostics()}"
        return GoferError(code if was_sent else "unreachable", message)
