"""The whole assistant, under a prefix of another program's FastAPI app."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from gofer.agents.engine import job_tables
from gofer.server.container import Container
from gofer.server.http.auth import Identify
from gofer.server.http.error_responses import failure
from gofer.services.base.errors import GoferError


def mount(
    host: FastAPI,
    prefix: str,
    container: Container,
    identify: Identify,
    opened: AbstractAsyncContextManager[Any],
) -> None:
    """Nothing is opened until the host starts. Gofer starts after it, and stops before it."""
    _refuse_second_dbos()
    theirs = host.router.lifespan_context
    app: ASGIApp = failure(503, "not_started", "Gofer starts with its host app's lifespan.")

    async def forward(scope: Scope, receive: Receive, send: Send) -> None:
        await app(scope, receive, send)

    @asynccontextmanager
    async def lifespan(started: Any) -> AsyncIterator[Any]:
        nonlocal app
        async with theirs(started) as state, opened:
            _refuse_second_dbos()
            # These are slow to import, so it waits until the host starts.
            from gofer.server import background
            from gofer.server.http.app import create_app
            from gofer.server.http.lifecycle import sole_server

            with sole_server(container):
                app = create_app(container, None, identify=identify)
                async with background.everything(container):
                    try:
                        yield state
                    finally:
                        container.db.live.close()

    host.router.lifespan_context = lifespan
    host.mount(prefix.rstrip("/"), forward)


def _refuse_second_dbos() -> None:
    if job_tables.is_dbos_running():
        raise GoferError(
            "dbos_in_use",
            "Gofer cannot be mounted: this process already runs DBOS, and there can be only one.",
            fix="Run `gofer serve` beside it and use the HTTP API, or use the SDK without `mount`.",
        )
