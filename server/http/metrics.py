"""The metrics of HTTP requests, and those that are read only when Prometheus asks."""

import asyncio
import time
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, Gauge, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gofer.agents.engine.job_queue import WORKFLOWS
from gofer.server.container import Container
from gofer.server.http.access import API
from gofer.services.base import monitoring
from gofer.services.base.storage import Tx, nodes

DATABASE_SECONDS = 2
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")
WAITING = """SELECT queue_name, count(*), min(coalesce(delay_until_epoch_ms, created_at))
    FROM {schema}workflow_status WHERE status = 'ENQUEUED' GROUP BY queue_name"""


class Timing:
    """Middleware."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, is_counted = time.monotonic(), scope["type"] != "http"

        def count(status: int) -> None:
            nonlocal is_counted
            if not is_counted:
                is_counted = True
                method = scope["method"] if scope["method"] in METHODS else "other"
                # The template, since the path itself may hold a name.
                route = getattr(scope.get("route"), "path", "").removeprefix(API) or "other"
                monitoring.timed("http_request_seconds", began, method, route, str(status))

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                count(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, counted)
        except Exception:
            count(500)
            raise


async def exposition(container: Container) -> bytes:
    now = CollectorRegistry()

    def gauge(name: str, text: str, *labels: str) -> Gauge:
        return Gauge(name, text, labels, "gofer", registry=now)

    reachable = gauge("database_up", "Whether this process can read the database.")
    with suppress(sa.exc.SQLAlchemyError, TimeoutError):  # the rest is wanted most just then
        async with asyncio.timeout(DATABASE_SECONDS):
            waiting, living = await container.store.read(
                _shared, container.settings.takeover_seconds
            )
        reachable.set(1)
        gauge("nodes", "Processes with a heartbeat.").set(living)
        depth = gauge("queue_depth", "Jobs that wait for any process.", "queue")
        wait = gauge("queue_oldest_wait_seconds", "How long the oldest has waited.", "queue")
        for queue in {queue for queue, _ in WORKFLOWS.values()}:
            count, since_ms = waiting.get(queue, (0, None))
            depth.labels(queue).set(count)
            wait.labels(queue).set(max(time.time() - since_ms / 1000, 0) if since_ms else 0)
    if container.executors:
        executors = gauge("executors", "As this process finds them.", "status")
        found = [one["status"] for one in await container.executors.status()]
        for status in ("healthy", "down"):
            executors.labels(status).set(found.count(status))
    return await asyncio.to_thread(generate_latest, monitoring.registry()) + generate_latest(now)


def _shared(tx: Tx, silence: float) -> tuple[dict[str, Any], int]:
    is_shared = tx.connection.dialect.name == "postgresql"
    rows = tx.connection.exec_driver_sql(WAITING.format(schema="dbos." * is_shared))
    waiting = {queue: (count, since) for queue, count, since in rows}
    return waiting, len(nodes.living(tx.connection, silence)) if is_shared else 1
