"""The web app: its routes, and the background work that lives as long as it does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from gofer import __version__
from gofer.agents.engine import job_queue, scheduler
from gofer.agents.jobs import mail_watcher, retention
from gofer.server.container import Container
from gofer.server.http import error_responses, request_limits, routing
from gofer.server.http.access import API, Access, Guard
from gofer.server.http.auth import Identify, Visitors
from gofer.server.http.metrics import Timing
from gofer.server.http.routes import probes
from gofer.services.base import monitoring
from gofer.services.features.devices import devices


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
    routes = (
        _probes() if container.role == "worker" else _routes(Added(container.plugins.routers()))
    )
    monitoring.registry()
    return Timing(Guard(routes, access, container=container, suggestions=suggestions))


class Added(list[APIRouter]):
    """Plugins' routers, as the key of a cache."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(map(id, self)))


@lru_cache(1)
def _routes(added: Added) -> FastAPI:
    """They hold no state and are slow to build, so a server that starts afresh keeps them."""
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
    for router in added:
        app.include_router(router, prefix=API)
    for module in routing.modules():
        app.include_router(module.router, prefix=API)
        if hasattr(module, "link"):  # opened by a browser or another app, with its own credential
            app.include_router(module.link)
    app.mount("/", StaticFiles(directory=Path(__file__).parents[1] / "static", html=True))
    return app


def _probes() -> FastAPI:
    error_responses.install(app := FastAPI(openapi_url=None))
    app.include_router(probes.router, prefix=API)
    return app


@asynccontextmanager
async def working(container: Container) -> AsyncIterator[None]:
    await container.store.write(devices.follow_owners_token, container.vault, container.token)
    await container.accounts.all(container.store)  # takes in the mailbox of the settings
    async with job_queue.running(container.runtime, takes_jobs=container.role != "front") as engine:
        loops = [
            scheduler.keep_time(container.db),
            mail_watcher.watch_all(container.runtime),
            retention.prune_hourly(container.db),
            container.memory.finder.keep_up(container.db),
            container.remotes.keep_up(container.db),
        ]
        tasks = list(map(asyncio.create_task, loops))
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await engine.drain(container.drain_seconds)
