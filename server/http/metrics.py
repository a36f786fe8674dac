"""The metrics of HTTP requests, and those that are read only when Prometheus asks."""

import asyncio
import time
from contextlib import suppress
from typing import get_args

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, Gauge, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gofer.agents.engine import job_tables
from gofer.agents.engine.job_types import QueueName
from gofer.server.container import Container
from gofer.server.http.access import API
from gofer.services.base import monitoring
from gofer.services.base.storage import Tx, nodes

DATABASE_SECONDS = 2
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")


class Timing:
    """Middleware that times each request."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, is_counted = time.monotonic(), scope["type"] != "http"

        def count(status: int) -> None:
            nonlocal is_counted
            if not is_counted:
                is_counted = True
                method = scope["method"] if scope["method"] in METHODS else "other"
                # The label is the route's template, since the path itself may hold a name.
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
    with suppress(sa.exc.SQLAlchemyError, TimeoutError):  # An outage must not hide the rest.
        async with asyncio.timeout(DATABASE_SECONDS):
            waiting, living = await container.store.read(
                _shared, container.settings.takeover_seconds
            )
        reachable.set(1)
        gauge("nodes", "Processes with a heartbeat.").set(living)
        depth = gauge("queue_depth", "Jobs that wait for any process.", "queue")
        wait = gauge("queue_oldest_wait_seconds", "How long the oldest has waited.", "queue")
        for queue in get_args(QueueName):
            count, since = waiting.get(queue, (0, None))
            depth.labels(queue).set(count)
            wait.labels(queue).set(max(time.time() - since, 0) if since else 0)
    if container.executors:
        executors = gauge("executors", "As this process finds them.", "status")
        found = [one["status"] for one in await container.executors.status()]
        for status in ("healthy", "down"):
            executors.labels(status).set(found.count(status))
    return await asyncio.to_thread(generate_latest, monitoring.registry()) + generate_latest(now)


def _shared(tx: Tx, silence: float) -> tuple[dict[str, tuple[int, float]], int]:
    living = len(nodes.alive(tx.connection, silence)) if tx.is_postgres else 1
    return job_tables.waiting(tx), living
