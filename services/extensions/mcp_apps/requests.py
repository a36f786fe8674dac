"""Serves a view's requests to its own source: for its page, other resources and tool calls."""

import base64
from typing import Any, Protocol, runtime_checkable

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx, new_id, tables
from gofer.services.core.scripts import single_call
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.scripts.single_call import CallOutcome
from gofer.services.core.toolbox import Caller
from gofer.services.extensions.mcp_apps import views
from gofer.services.extensions.sources import view_records
from gofer.services.extensions.sources.link import Link
from gofer.services.extensions.sources.manager import SourceManager

MAX_WAITING = 3  # One view may have this many cards open.


class ViewCall(CallOutcome):
    id: str


@runtime_checkable
class ResourceReader(Protocol):
    """A kind of source that has resources, as MCP has."""

    async def read_resource(self, link: Link, uri: str) -> list[dict[str, Any]]: ...


async def resource(
    sources: SourceManager, store: Store, entry_id: int, uri: str
) -> list[dict[str, Any]]:
    """Reads a `ui://` resource. A view may read no others, since no policy covers them."""
    _, source = await store.read(views.find, entry_id)
    if not uri.startswith("ui://"):
        raise GoferError("forbidden", "A view may read only ui:// resources.")
    if not isinstance(kind := await sources.kind(source.kind), ResourceReader):
        raise GoferError("not_found", f"{source.name} has no views.")
    return await kind.read_resource(await sources.link(store, source.name), uri)


async def page(sources: SourceManager, store: Store, entry_id: int) -> tuple[str, Any]:
    """Returns a view's HTML, and the domains that it declares."""
    entry, source = await store.read(views.find, entry_id)
    for part in await resource(sources, store, entry_id, entry.attributes["uri"]):
        if part.get("mimeType", "").replace(" ", "") == view_records.MEDIA_TYPE:
            ui = part.get("_meta", {}).get("ui")
            try:
                html = part["text"] if "text" in part else base64.b64decode(part["blob"]).decode()
            except ValueError:
                break
            return html, ui.get("csp") if isinstance(ui, dict) else None
    raise GoferError("bad_response", f"{source.name} did not send a view that can be shown.")


async def call(
    runner: Scripts, store: Store, entry_id: int, name: str, arguments: dict[str, Any]
) -> ViewCall:
    """Makes a view's call. Policies judge it, since a view can call without any click."""
    call_id = new_id()
    path = await store.read(_path, entry_id, name)
    caller = Caller(store, _script_id(entry_id, call_id), "view")
    await runner.run(caller, single_call.code(path, arguments), None, single_call.LANGUAGE)
    return await store.read(progress, entry_id, call_id)


def progress(tx: Tx, entry_id: int, call_id: str) -> ViewCall:
    return {"id": call_id, **single_call.progress(tx, _script_id(entry_id, call_id))}


def _path(tx: Tx, entry_id: int, name: str) -> str:
    _, source = views.find(tx, entry_id)
    own = tables.approvals.c.script_id.startswith(_script_id(entry_id, ""))
    if len(tx.all(tables.approvals, own, status="waiting")) >= MAX_WAITING:
        raise GoferError("limit", "Decide on this view's earlier requests first.")
    c = tables.source_tools.c
    tools = tx.of(source.owner).all(
        tables.source_tools, source_id=source.id, columns=[c.name, c.binding]
    )
    for tool in tools:
        if tool.binding["name"] == name and view_records.is_visible(tool.binding, "app"):
            return f"{source.name}.{tool.name}"
    raise GoferError("forbidden", f"{source.name} has no tool {name[:60]} that a view may call.")


def _script_id(entry_id: int, call_id: str) -> str:
    return f"view:{entry_id}:{call_id}"
