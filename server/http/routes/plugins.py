"""The pages that plugins add."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse

from gofer.server.http.routes import App
from gofer.services.base.errors import GoferError

router = APIRouter()


@router.get("/plugins")
async def pages(app: App) -> dict[str, Any]:
    enabled = app.plugins.enabled.items()
    return {"pages": [{"name": name, "title": one.page.title} for name, one in enabled if one.page]}


@router.get("/plugins/{name}/page.js", response_class=FileResponse)
async def page(app: App, name: str) -> FileResponse:
    if not (plugin := app.plugins.enabled.get(name)) or not plugin.page:
        raise GoferError("not_found", "No plugin with that name has a page.")
    return FileResponse(plugin.page.module, media_type="text/javascript")
