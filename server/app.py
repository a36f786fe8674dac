"""The web app: its routes, and the background work that lives as long as it does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from agents import housekeeping, scheduler, watching, workflows
from gofer import __version__
from server import failures, routing
from server.access import API, Access, Guard
from server.operating.measuring import Timing
from server.parts import Parts
from server.routes import probes
from server.visitors import Identify, Visitors
from services import monitoring


def create_app(
    parts: Parts,
    host: str | None,
    suggestions: list[str] | None = None,
    identify: Identify | None = None,
) -> FastAPI:
    """`suggestions` marks the demo."""
    app = FastAPI(
        title="Gofer",
        version=__version__,
        openapi_url=f"{API}/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.suggestions = suggestions
    _equip(app, parts, host, identify)
    for router in parts.plugins.routers():
        app.include_router(router, prefix=API)
    for module in routing.modules():
        app.include_router(module.router, prefix=API)
        if hasattr(module, "link"):  # opened by a browser or another app, with its own credential
            app.include_router(module.link)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def worker_app(parts: Parts) -> FastAPI:
    app = FastAPI(openapi_url=None)
    _equip(app, parts, None, None)
    app.include_router(probes.router, prefix=API)
    return app


def _equip(app: FastAPI, parts: Parts, host: str | None, identify: Identify | None) -> None:
    app.state.parts = parts
    app.state.access = Access(
        Visitors(parts.db, parts.token, identify), host, parts.settings.public_url
    )
    app.add_middleware(Guard, access=app.state.access)
    app.add_middleware(Timing)
    failures.install(app)
    monitoring.registry()


@asynccontextmanager
async def working(parts: Parts) -> AsyncIterator[None]:
    await parts.accounts.all(parts.store)  # takes in the mailbox of the settings
    async with workflows.running(parts.runtime, takes_jobs=parts.role != "front") as engine:
        loops = [
            scheduler.keep_time(parts.db),
            watching.watch_all(parts.runtime),
            housekeeping.prune_hourly(parts.db.clock),
            parts.memory.finder.keep_up(parts.db),
            parts.remotes.keep_up(parts.db),
        ]
        tasks = list(map(asyncio.create_task, loops))
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await engine.drain(parts.drain_seconds)
