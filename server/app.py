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
from server.parts import Parts
from server.routes import session
from server.visitors import Identify, Visitors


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
    app.state.parts = parts
    app.state.suggestions = suggestions
    app.state.access = Access(
        Visitors(parts.db, parts.token, identify), host, parts.settings.public_url
    )
    app.add_middleware(Guard, access=app.state.access)
    failures.install(app)
    for router in parts.plugins.routers():
        app.include_router(router, prefix=API)
    for module in routing.modules():
        app.include_router(module.router, prefix=API)
        if hasattr(module, "link"):  # opened by a browser or another app, with its own credential
            app.include_router(module.link)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def worker_app(parts: Parts) -> FastAPI:
    """A worker answers only for its health."""
    app = FastAPI(openapi_url=None)
    app.state.parts = parts
    app.get(f"{API}/health")(session.health)
    return app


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
