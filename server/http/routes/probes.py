"""What a load balancer and Prometheus ask. A worker serves these alone."""

import asyncio
from typing import Any

import sqlalchemy as sa
from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST

from gofer import __version__
from gofer.server.http import metrics as measuring
from gofer.server.http.error_responses import failure
from gofer.server.http.routes import OK, App, Mine
from gofer.services.base.people import directory
from gofer.services.base.storage import OWNER

router = APIRouter()


@router.get("/health")
async def health() -> dict[str, Any]:
    return {"ok": True, "service": "gofer", "version": __version__}


@router.get("/ready", response_model=dict[str, bool])
async def ready(app: App) -> Any:
    """503 while this process should be sent no requests."""
    if app.db.live.closed:
        return failure(503, "stopping", "This process is stopping.")
    if app.runtime.node and app.runtime.node.taken_over:
        return failure(503, "taken_over", "Others have taken over this process's work.")
    try:
        async with asyncio.timeout(measuring.DATABASE_SECONDS):
            await app.store.read(lambda tx: tx.connection.scalar(sa.select(1)))
    except (sa.exc.SQLAlchemyError, TimeoutError):
        return failure(503, "database_unavailable", "Gofer cannot reach its database.")
    return OK


@router.get("/metrics", response_class=Response)
async def metrics(app: App, store: Mine) -> Response:
    """In Prometheus's text format. For admins, and their tokens with the right `metrics`."""
    if store.owner != OWNER:  # who is known to be one even while the database is down
        await store.read(directory.require_admin)
    return Response(await measuring.exposition(app), media_type=CONTENT_TYPE_LATEST)
