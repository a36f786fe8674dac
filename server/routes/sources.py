"""Sources and their tools."""

import base64
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from server.parts import Parts
from server.routes import OK, App, Mine, Scoped, Text, visible_scopes
from server.routes.connections import callback_url
from services import outbound
from services.accounts.connections import TOOLKIT
from services.errors import GoferError
from services.people import directory, scopes
from services.sources import records, toolkits
from services.sources.link import UPLOADED, is_url
from services.storage import OWNER, Row, Tx
from services.toolbox import Caller, policies
from services.toolbox.catalog import ToolInfo

router = APIRouter()


class NewSource(BaseModel):
    kind: Text
    name: Text
    location: Text = Field(min_length=1, max_length=4000)  # with a `file`, that file's name
    base_url: Text | None = None
    file: Text | None = None  # base64
    own_sign_in: bool = False  # of a shared source: each person signs in as themselves


class Found(BaseModel):
    tools: list[ToolInfo]


@router.get("/sources")
async def list_sources(app: App, store: Mine) -> dict[str, Any]:
    def views(tx: Tx) -> list[dict[str, Any]]:
        rows = {row.id: row for scope in visible_scopes(tx) for row in records.added(scope)}
        return [view(tx, app, row) for row in rows.values()]

    return {
        "sources": await store.read(views),
        "kinds": [kind for kind in app.sources.makers if kind not in records.OWN],
    }


@router.post("/sources", status_code=201)
async def add_source(app: App, scope: Scoped, body: NewSource) -> dict[str, Any]:
    location, file, by_owner = body.location.strip(), None, scope.person.owner == OWNER
    if body.file is not None:
        if body.kind in ("mcp", "composio"):  # an MCP location that is no URL would be run
            raise GoferError("invalid_request", f"A source of the kind {body.kind} takes no file.")
        location, file = UPLOADED + location, _decoded(body.file)
    elif body.kind not in ("mcp", "composio") and not is_url(location):
        raise GoferError("bad_url", "Give an http or https address, or upload the file.")
    elif not is_url(location) and body.kind == "mcp" and not by_owner:
        raise GoferError("forbidden", "Only the owner can add a program, since it runs here.")
    await scope.store.read(_check_policy, app, body.model_dump(exclude={"file"}))
    options = {"base_url": (body.base_url or "").strip(), "own_sign_in": body.own_sign_in}
    given = body.kind, body.name.strip(), location, options
    row = await app.sources.add(scope.store, *given, by_owner=by_owner, uploaded=file)
    await scope.changed("sources", f"Added the source {row.name} ({row.kind})")
    return await scope.person.read(view, app, row)


@router.post("/sources/{name}/refresh")
async def refresh_source(app: App, scope: Scoped, name: str) -> dict[str, Any]:
    row = await app.sources.refresh(scope.store, name)
    await scope.changed("sources", f"Refreshed {name}")
    return await scope.person.read(view, app, row)


@router.post("/sources/{name}/connect")
async def connect_toolkit(app: App, store: Mine, request: Request, name: str) -> dict[str, Any]:
    source = await store.read(records.find, name)
    if source.kind != "composio":
        raise GoferError("conflict", f"{name} does not sign in through Composio.")
    kind = TOOLKIT + source.location.lower()
    return {"ok": True, **await app.connector.begin(store, kind, callback_url(app, request))}


@router.delete("/sources/{name}")
async def remove_source(app: App, scope: Scoped, name: str) -> dict[str, bool]:
    await app.sources.remove(scope.store, name)
    await scope.changed("sources", f"Removed the source {name}")
    return OK


@router.get("/tools", response_model=Found)
async def search_tools(
    app: App, store: Mine, q: Text, limit: Annotated[int, Query(ge=1, le=50)] = 10
) -> dict[str, Any]:
    return {"tools": await app.toolbox.catalog.search(Caller(store), q, limit)}


def view(tx: Tx, app: Parts, row: Row) -> dict[str, Any]:
    shown = {name: getattr(row, name) for name in ("name", "kind", "tool_count", "problem")}
    address = row.about.get("base_url") or row.options.get("base_url") or row.location
    sign_in, status = app.sign_ins.status(tx, row), row.status
    # An address or a command line can hold a key.
    may_change = row.owner == tx.owner or directory.is_admin(tx)
    if row.kind == "composio":
        sign_in = {"type": "composio"} if toolkits.account_of(tx, row) else None
        status = status if sign_in else "needs_sign_in"
    return {
        **{"title": "", "schemes": [], "warnings": [], **row.about, **shown},
        "scope": scopes.label(row.owner),
        "own_sign_in": bool(row.options.get("own_sign_in")) or row.kind == "composio",
        "location": row.location.removeprefix(UPLOADED) if may_change else "",
        "origin": outbound.origin(address) if is_url(address) else None,
        "providers": list(app.plugins.secret_providers)[: None if tx.owner == OWNER else 1],
        "status": status,
        "sign_in": sign_in,
    }


def _check_policy(tx: Tx, app: Parts, arguments: dict[str, Any]) -> None:
    """An organization that blocks `sources.add` means the page too."""
    verdict = policies.judge(tx, app.toolbox.catalog.find(tx, "sources.add"), arguments)
    if verdict.action == "block" and not scopes.is_shared(tx.owner) and not directory.is_admin(tx):
        raise GoferError("forbidden", verdict.reason)


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        raise GoferError("invalid_request", "`file` must be base64.") from None
