"""Custom tools, and the packages that scripts may import."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel

from gofer.server.http.routes import App, Mine, Text, json_of

router = APIRouter()


class Written(BaseModel):
    source: Text


class Chosen(BaseModel):
    version: int | None = None


class Wanted(BaseModel):
    name: Text
    version: Text | None = None


@router.get("/custom")
async def saved_tools(app: App, store: Mine) -> dict[str, Any]:
    return {"tools": await app.toolbox.call_as_person(store, "customTools.list", {})}


@router.post("/custom/check")
async def check(app: App, store: Mine, body: Written) -> Any:
    return await app.toolbox.call_as_person(store, "customTools.check", dict(body))


@router.get("/custom/{name}")
async def show(app: App, store: Mine, name: str, version: int | None = None) -> Any:
    arguments = {"name": name, "version": version}
    return await app.toolbox.call_as_person(store, "customTools.get", arguments)


@router.put("/custom/{name}")
async def save(app: App, store: Mine, name: str, body: Written) -> Any:
    return await app.toolbox.call_as_person(store, "customTools.save", dict(body, name=name))


@router.post("/custom/{name}/rollback")
async def roll_back(app: App, store: Mine, name: str, body: Chosen) -> Any:
    return await app.toolbox.call_as_person(store, "customTools.rollBack", dict(body, name=name))


@router.post("/custom/{name}/run")
async def run(app: App, store: Mine, name: str, request: Request) -> dict[str, Any]:
    """The body is the tool's input."""
    return {"output": await app.plans.call(store, f"custom.{name}", await json_of(request) or {})}


@router.delete("/custom/{name}", status_code=204)
async def remove(app: App, store: Mine, name: str) -> None:
    await app.toolbox.call_as_person(store, "customTools.remove", {"name": name})


@router.get("/packages")
async def packages(app: App, store: Mine) -> dict[str, Any]:
    return {"packages": await app.toolbox.call_as_person(store, "packages.list", {})}


@router.post("/packages")
async def install(app: App, store: Mine, body: Wanted) -> Any:
    call, named = app.toolbox.call_as_person, {"name": body.name}
    version = body.version or await call(store, "packages.latest", named)
    return await call(store, "packages.install", {**named, "version": version})


@router.delete("/packages/{name:path}", status_code=204)
async def uninstall(app: App, store: Mine, name: str) -> None:
    await app.toolbox.call_as_person(store, "packages.remove", {"name": name})
