"""Routes for MCP Apps. A view can make no request itself, so the chat page makes them for it."""

from typing import Any
from urllib.parse import urlsplit

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ValidationError

from gofer.server.http.routes import App, Id, Mine, Text, address_of, json_of, takes
from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.core.toolbox.tool import problems
from gofer.services.extensions.mcp_apps import frame, requests, views

router = APIRouter()
open_router = APIRouter(include_in_schema=False)
# With this prefix, no other text that the vault has sealed can pass for a policy.
SEALED = "view-frame "
SEALED_SECONDS = 3600


class ViewToolCall(BaseModel):
    name: str
    arguments: dict[str, Any] = {}


class OpenedView(views.ViewInput):
    """`csp` lists the origins that it may reach. `policy` goes in the address of its frame."""

    html: str
    csp: dict[str, list[str]]
    policy: str


class ViewResource(JsonShape):
    contents: list[dict[str, Any]]


@router.get("/views/{entry_id}")
async def open_view(app: App, store: Mine, request: Request, entry_id: Id) -> OpenedView:
    given = await store.read(views.input_of, entry_id)
    html, declared = await requests.page(app.sources, store, entry_id)
    own = {urlsplit(url).hostname or "" for url in (address_of(app, request), str(request.url))}
    csp = await frame.granted(declared, own)
    return {**given, "html": html, "csp": csp, "policy": app.vault.seal(SEALED + frame.policy(csp))}


@router.get("/views/{entry_id}/resource")
async def read_resource(app: App, store: Mine, entry_id: Id, uri: Text) -> ViewResource:
    return {"contents": await requests.resource(app.sources, store, entry_id, uri)}


@router.post("/views/{entry_id}/calls", openapi_extra=takes("application/json"))
async def call_tool(app: App, store: Mine, request: Request, entry_id: Id) -> requests.ViewCall:
    """Takes `{name, arguments}`, with the tool's name as its server has it."""
    try:
        asked = ViewToolCall.model_validate(await json_of(request))
    except ValidationError as error:
        raise GoferError(
            "invalid_request",
            f"The call is wrong at {problems(error)}.",
            plain="This view asked for something in a form that cannot be used.",
        ) from None
    return await requests.call(app.scripts, store, entry_id, asked.name, asked.arguments)


@router.get("/views/{entry_id}/calls/{call_id}")
async def view_call_progress(store: Mine, entry_id: Id, call_id: str) -> requests.ViewCall:
    return await store.read(requests.progress, entry_id, call_id)


@open_router.get("/view-frame")
async def proxy_frame(app: App, policy: Text) -> HTMLResponse:
    """The frame that isolates a view. It holds nobody's data, so it needs no sign-in."""
    text = app.vault.unseal(policy, SEALED_SECONDS) or ""
    if not text.startswith(SEALED):
        raise GoferError("not_found", "This view is too old. Reload the page.")
    headers = {
        "Content-Security-Policy": text.removeprefix(SEALED),
        "X-DNS-Prefetch-Control": "off",
    }
    return HTMLResponse(frame.PROXY, headers=headers)
