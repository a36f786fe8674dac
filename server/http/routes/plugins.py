"""Routes for the pages that plugins add."""

from fastapi import APIRouter
from fastapi.responses import FileResponse

from gofer.server.http.routes import App, gives
from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape

router = APIRouter()


class PluginPageView(JsonShape):
    name: str
    title: str


class PluginPageList(JsonShape):
    pages: list[PluginPageView]


@router.get("/plugins")
async def pages(app: App) -> PluginPageList:
    enabled = app.features.plugins.items()
    return {"pages": [{"name": name, "title": one.page.title} for name, one in enabled if one.page]}


@router.get(
    "/plugins/{name}/page.js", response_class=FileResponse, responses=gives("text/javascript")
)
async def page(app: App, name: str) -> FileResponse:
    if not (plugin := app.features.plugins.get(name)) or not plugin.page:
        raise GoferError("not_found", "No plugin with that name has a page.")
    return FileResponse(plugin.page.module, media_type="text/javascript")
