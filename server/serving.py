"""Runs the app as the one server of its data folder."""

import asyncio
import gc
import signal
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from typing import Any
from urllib.parse import quote

import uvicorn
from filelock import FileLock, Timeout
from starlette.types import ASGIApp

from server.app import create_app, working
from server.parts import Parts
from services.errors import GoferError


async def serve(parts: Parts, host: str, port: int, suggestions: list[str] | None = None) -> None:
    """Until SIGINT or SIGTERM."""
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with running(parts, host, port, suggestions) as address:
        link = f"{parts.settings.public_url or address}/login?token={quote(parts.token, safe='')}"
        gc.freeze()  # or a full collection would walk every imported module, in mid-reply
        print(f"Gofer is running, with its data in {parts.home}\nSign in: {link}", flush=True)
        await stop.wait()


@asynccontextmanager
async def running(
    parts: Parts, host: str, port: int, suggestions: list[str] | None = None
) -> AsyncIterator[str]:
    with _sole_server(parts), bind(host, port) as listener:
        app = create_app(parts, host, suggestions)
        async with working(parts), listening(app, listener) as address:
            parts.courier.address = parts.courier.address or address
            try:
                yield address
            finally:
                parts.db.live.close()


def bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        message = f"Gofer cannot listen on {host}, port {port}: {error.strerror}."
        raise GoferError("bad_address", message, fix="Choose another with --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def listening(app: ASGIApp, listener: socket.socket) -> AsyncIterator[str]:
    """Serve an app for the length of the block. Gives its address."""
    # No access log: the sign-in link holds the token.
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2
    )
    server = _Embedded(config)
    task = asyncio.create_task(server.serve([listener]))
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    try:
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        server.should_exit = True
        with suppress(asyncio.CancelledError):
            await task


class _Embedded(uvicorn.Server):
    def capture_signals(self) -> Any:
        return nullcontext()


@contextmanager
def _sole_server(parts: Parts) -> Iterator[None]:
    """A second launch of DBOS on the same SQLite file would run live steps twice."""
    lock = FileLock(parts.home / "server.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise GoferError(
            "already_running",
            f"Another Gofer server is already running on {parts.home}.",
            fix="Stop it first, or set GOFER_HOME to another folder.",
        ) from None
    try:
        yield
    finally:
        lock.release()
