"""Builds the web app from the features' routes, behind the access checks."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import Response
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from gofer import __version__
from gofer.server.container import Container
from gofer.server.http import error_responses, request_limits
from gofer.server.http.access import API, Access, Guard
from gofer.server.http.auth import Identify, Visitors
from gofer.server.http.metrics import Timing
from gofer.server.http.routes import probes
from gofer.server.plugins.registry import Registry, resolve
from gofer.services.base import monitoring
from gofer.services.base.text import media_types


def create_app(
    container: Container,
    host: str | None,
    suggestions: list[str] | None = None,
    identify: Identify | None = None,
) -> ASGIApp:
    """`suggestions` marks the demo. A worker answers only for its health."""
    access = Access(
        Visitors(container.db, container.token, identify), host, container.settings.public_url
    )
    routes = _probes() if container.role == "worker" else routes_of(container.features)
    monitoring.registry()
    return Timing(Guard(routes, access, container=container, suggestions=suggestions))


def routes_of(features: Registry) -> FastAPI:
    routers = tuple(features.all(lambda feature: feature.routers))
    open_routers = tuple(features.all(lambda feature: feature.open_routers))
    # Routes hold no state and are slow to build, so a server that starts afresh keeps them.
    # A plugin's router objects cannot be the key of a cache.
    build = _kept_routes if all(isinstance(one, str) for one in routers) else _routes
    return build(routers, open_routers)


def _routes(routers: tuple[APIRouter | str, ...], open_routers: tuple[str, ...]) -> FastAPI:
    app = FastAPI(
        title="Gofer",
        version=__version__,
        openapi_url=f"{API}/openapi.json",
        docs_url=None,
        redoc_url=None,
        responses=error_responses.DOCUMENTED,
        dependencies=[Depends(request_limits.check_items)],
    )
    app.add_middleware(request_limits.JsonLimits, uploads=f"{API}/files")
    error_responses.install(app)
    for router in resolve(routers):
        app.include_router(router, prefix=API)
    for router in resolve(open_routers):
        app.include_router(router)
    app.mount("/", _PageFiles(directory=Path(__file__).parents[1] / "static", html=True))
    return app


class _PageFiles(StaticFiles):
    """A browser refuses a script whose type is wrong, as the Windows registry often has it."""

    def file_response(self, full_path: Any, *others: Any, **named: Any) -> Response:
        response = super().file_response(full_path, *others, **named)
        if kind := media_types.of_name(Path(full_path).name):
            charset = "; charset=utf-8" if kind.startswith("text/") else ""
            response.headers["content-type"] = kind + charset
        return response


_kept_routes = lru_cache(1)(_routes)


def _probes() -> FastAPI:
    error_responses.install(app := FastAPI(openapi_url=None))
    app.include_router(probes.router, prefix=API)
    return app
