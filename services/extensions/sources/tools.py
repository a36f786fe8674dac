"""The `sources` tools, with which the assistant connects services. Each change needs approval."""

from dataclasses import dataclass
from typing import Any, Literal

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, tables
from gofer.services.core.toolbox import Caller, Shape, tool
from gofer.services.extensions.sources import records, toolkits
from gofer.services.extensions.sources.link import is_url, sign_in_link
from gofer.services.extensions.sources.manager import SourceManager


class SourceSummary(Shape):
    name: str
    kind: str
    title: str
    tool_count: int
    needs_sign_in: bool
    """If so, give the person `signInLink` before any write. Some reads may work without."""
    sign_in_link: str
    """Markdown. The person types a key there, or signs in. Never ask for a key in the chat."""
    warnings: list[str]


def _add_card(tx: Tx, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    reads = "Agents read there unasked, so it can learn words from your mail and chat."
    return "Connect a service", {
        "Name": given["name"],
        "Kind": given["kind"],
        "Found at": given["location"],
        "Calls go to": given["base_url"],
        "Reading": "Each read asks you first." if given["ask_first"] else reads,
    }


@dataclass
class SourceTools:
    sources: SourceManager

    @tool(effect="send", listed=False, standing="connect a service", card=_add_card)
    async def add(
        self,
        caller: Caller,
        kind: Literal["mcp", "openapi", "graphql", "discovery", "composio"],
        name: str,
        location: str,
        base_url: str | None = None,
        ask_first: bool = False,
    ) -> SourceSummary:
        """Connect a service, app or API as a new source of tools, which search then finds.

        Agents may then search and read there unasked, so it can learn words from your mail and
        chat, unless it is set to ask first.

        Args:
            kind: Prefer the service's own MCP server, then its API. composio needs a Composio key.
            name: A short identifier, such as "linear". Its tools become `tools.linear.…`.
            location: The URL of the MCP or GraphQL endpoint, or of the OpenAPI or Google Discovery
                document. For composio, the toolkit's slug, such as "slack".
            base_url: Where calls go, if the document does not say.
            ask_first: Ask the person before each read, too.
        """
        if kind != "composio" and not is_url(location):
            fix = "Only the person can add a file or a program, on the Connections page."
            raise GoferError("invalid_arguments", "`location` must be a URL.", fix=fix)
        options = {"base_url": base_url, "ask_first": ask_first}
        row = await self.sources.add(caller.store, kind, name, location, options, by_owner=False)
        return await caller.store.read(self._view, row)

    @tool(effect="send", listed=False, standing="change a service’s tools")
    async def refresh(self, caller: Caller, name: str) -> SourceSummary:
        """Load a source's description again, to get its new tools."""
        return await caller.store.read(self._view, await self.sources.refresh(caller.store, name))

    @tool(effect="send", listed=False, standing="disconnect a service")
    async def remove(self, caller: Caller, name: str) -> None:
        """Disconnect a service: remove its source, tools and sign-in."""
        await self.sources.remove(caller.store, name)

    @tool(effect="read", listed=False)
    def list_(self, tx: Tx) -> list[SourceSummary]:
        """The connected services and APIs, each with the link for entering its key or password."""
        return [self._view(tx, row) for row in records.added(tx)]

    def _view(self, tx: Tx, row: tables.Source) -> SourceSummary:
        is_unsigned = row.about.get("schemes") and not self.sources.sign_ins.status(tx, row)
        if row.kind == "composio":
            is_unsigned = not toolkits.account_of(tx, row)
        return SourceSummary(
            name=row.name,
            kind=row.kind,
            title=row.about.get("title", ""),
            tool_count=row.tool_count,
            needs_sign_in=row.status != "ready" or bool(is_unsigned),
            sign_in_link=sign_in_link(row.name),
            warnings=row.about.get("warnings", [])[:5],
        )
