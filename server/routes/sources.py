"""Sources, their tools, and the policies over them."""

import base64
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from server.parts import Parts
from server.routes import OK, App, Id, Mine, Text
from server.routes.connections import callback_url
from services import outbound
from services.connections import TOOLKIT
from services.errors import GoferError
from services.sources import records, toolkits
from services.sources.link import UPLOADED, is_url
from services.storage import Row, Tx
from services.toolbox import Caller, policies
from services.toolbox.tool import Effect

router = APIRouter()


class NewSource(BaseModel):
    kind: Text
    name: Text
    location: Text = Field(min_length=1, max_length=4000)  # with a `file`, that file's name
    base_url: Text | None = None
    file: Text | None = None  # base64


class NewPolicy(BaseModel):
    action: policies.Action
    tool: Text = "*"
    effect: Effect | None = None
    conditions: dict[Text, Text] = Field({}, max_length=20)


class Question(BaseModel):
    path: Text
    arguments: dict[str, Any] = {}


@router.get("/sources")
async def list_sources(app: App, store: Mine) -> dict[str, Any]:
    def views(tx: Tx) -> list[dict[str, Any]]:
        return [view(tx, app, row) for row in records.added(tx)]

    return {
        "sources": await store.read(views),
        "kinds": [kind for kind in app.sources.makers if kind not in records.OWN],
    }


@router.post("/sources", status_code=201)
async def add_source(app: App, store: Mine, body: NewSource) -> dict[str, Any]:
    location, file = body.location.strip(), None
    if body.file is not None:
        location, file = UPLOADED + location, _decoded(body.file)
    elif body.kind not in ("mcp", "composio") and not is_url(location):
        raise GoferError("bad_url", "Give an http or https address, or upload the file.")
    options = {"base_url": (body.base_url or "").strip()}
    row = await app.sources.add(
        store, body.kind, body.name.strip(), location, options, uploaded=file
    )
    return await store.read(view, app, row)


@router.post("/sources/{name}/refresh")
async def refresh_source(app: App, store: Mine, name: str) -> dict[str, Any]:
    return await store.read(view, app, await app.sources.refresh(store, name))


@router.post("/sources/{name}/connect")
async def connect_toolkit(app: App, store: Mine, request: Request, name: str) -> dict[str, Any]:
    source = await store.read(records.find, name)
    if source.kind != "composio":
        raise GoferError("conflict", f"{name} does not sign in through Composio.")
    kind = TOOLKIT + source.location.lower()
    return {"ok": True, **await app.connector.begin(store, kind, callback_url(app, request))}


@router.delete("/sources/{name}")
async def remove_source(app: App, store: Mine, name: str) -> dict[str, bool]:
    await app.sources.remove(store, name)
    return OK


@router.get("/tools")
async def search_tools(
    app: App, store: Mine, q: Text, limit: Annotated[int, Query(ge=1, le=50)] = 10
) -> dict[str, Any]:
    return {"tools": await app.toolbox.catalog.search(Caller(store), q, limit)}


@router.get("/policies")
async def list_policies(store: Mine) -> dict[str, Any]:
    scopes = await store.read(policies.in_view)
    return {"policies": [policies.view(rule) for rules in scopes for rule in rules]}


@router.post("/policies", status_code=201)
async def add_policy(store: Mine, body: NewPolicy) -> dict[str, Any]:
    return policies.view(await store.write(policies.add, **body.model_dump()))


@router.delete("/policies/{policy_id}")
async def remove_policy(store: Mine, policy_id: Id) -> dict[str, bool]:
    await store.write(policies.remove, policy_id)
    return OK


@router.post("/policies/explain")
async def explain(app: App, store: Mine, body: Question) -> Any:
    return await app.toolbox.call_as_person(store, "policies.explain", body.model_dump())


def view(tx: Tx, app: Parts, row: Row) -> dict[str, Any]:
    shown = {name: getattr(row, name) for name in ("name", "kind", "tool_count", "problem")}
    address = row.about.get("base_url") or row.options.get("base_url") or row.location
    sign_in, status = app.sign_ins.status(tx, row), row.status
    if row.kind == "composio":
        sign_in = {"type": "composio"} if toolkits.account_of(tx, row) else None
        status = status if sign_in else "needs_sign_in"
    return {
        **{"title": "", "schemes": [], "warnings": [], **row.about, **shown},
        "location": row.location.removeprefix(UPLOADED),
        "origin": outbound.origin(address) if is_url(address) else None,
        "status": status,
        "sign_in": sign_in,
    }


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError:
        raise GoferError("invalid_request", "`file` must be base64.") from None
