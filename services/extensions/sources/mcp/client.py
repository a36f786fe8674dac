"""Implements the MCP kind: picks the session for a call, and decides when to retry one."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from mcp import Client
from mcp.types import Tool

from gofer.services.base.errors import GoferError
from gofer.services.base.text import jsontext
from gofer.services.extensions.sources import view_records
from gofer.services.extensions.sources.kind import Description
from gofer.services.extensions.sources.link import EnvSignature, Link
from gofer.services.extensions.sources.mcp import translation
from gofer.services.extensions.sources.mcp.session import TIMEOUT, McpSession
from gofer.services.extensions.sources.mcp.stdio import StdioServer
from gofer.services.extensions.sources.mcp.streamable_http import FORGOTTEN, HttpServer

T = TypeVar("T")
MAX_PAGES = 1000
MAX_TOOLS = 20_000


class McpKind:
    def __init__(self) -> None:
        # Each session belongs to one source and one person.
        self._sessions: dict[McpSession, tuple[str, str]] = {}

    async def load(self, link: Link) -> Description:
        title, tools = await self._ask(link, _list_tools, reads=True)
        return translation.description(link, title, tools)

    async def call(self, link: Link, binding: dict[str, Any], arguments: dict[str, Any]) -> Any:
        name, reads = binding["name"], binding["reads"]
        result = await self._ask(link, lambda mcp: mcp.call_tool(name, arguments), reads=reads)
        caller = link.caller
        if caller.origin == "view":
            return translation.plain(result)
        value = translation.value(result, link.scrubber)
        if "resourceUri" in binding.get("ui", {}) and view_records.is_wanted(caller):
            # The call has been made, so a view that cannot be stored must not lose its result.
            with suppress(ValueError):
                whole = link.scrubber.json(jsontext.cleaned(translation.plain(result)))
                await caller.store.write(
                    view_records.add, caller, link.source, binding, arguments, whole
                )
        return value

    async def read_resource(self, link: Link, uri: str) -> list[dict[str, Any]]:
        """Returns MCP's parts, each with `uri`, `mimeType`, `text` or `blob`, and `_meta`."""
        result = await self._ask(link, lambda mcp: mcp.read_resource(uri), reads=True)
        return [link.scrubber.json(translation.plain(part)) for part in result.contents]

    async def close(self, source_id: str | None = None) -> None:
        ending = [one for one, key in self._sessions.items() if source_id in (None, key[0])]
        for session in ending:
            session.end()
        if ending:
            await asyncio.wait([session.task for session in ending])

    async def _ask(
        self, link: Link, request: Callable[[Client], Awaitable[T]], *, reads: bool, tries: int = 2
    ) -> T:
        session = await self._session(link)
        try:
            return await session.ask(link, request)
        except GoferError as error:
            if error.code not in (FORGOTTEN, TIMEOUT, "no_answer"):
                raise
            session.retire()
            may_have_run = error.code != FORGOTTEN and not reads
            if may_have_run or error.code == TIMEOUT or tries == 1:
                code = "no_answer" if may_have_run else "unreachable"
                raise GoferError(code, str(error)) from None
        return await self._ask(link, request, reads=reads, tries=tries - 1)

    async def _session(self, link: Link) -> McpSession:
        signature = None if link.is_remote else await link.signature()
        secret = signature if isinstance(signature, EnvSignature) else None
        key = link.source.id, link.caller.store.owner
        made_from = link.source.location, set(link.named), secret
        for session in [one for one, its in self._sessions.items() if its == key]:
            if session.is_usable and session.made_from == made_from:
                return session
            session.retire()
        new = McpSession(
            HttpServer(link) if link.is_remote else StdioServer(link, secret), made_from
        )
        self._sessions[new] = key
        new.task.add_done_callback(lambda _: self._sessions.pop(new))
        return new


async def _list_tools(client: Client) -> tuple[str, list[Tool]]:
    info, cursor = client.server_info, None
    title = (info.title or info.name) if info else ""
    tools: list[Tool] = []
    if client.server_capabilities.tools is None:
        return title, tools
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not page.next_cursor:
            return title, tools
        if page.next_cursor == cursor or len(tools) > MAX_TOOLS:
            break
        cursor = page.next_cursor
    raise GoferError("too_large", "The server's list of tools does not end.")
