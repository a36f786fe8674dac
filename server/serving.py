"""Runs the app as the one server of its data folder."""

import asyncio
import gc
import signal
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from filelock import FileLock, Timeout
from starlette.types import ASGIApp

from server import backups
from server.app import create_app, working
from server.parts import Parts
from services.errors import GoferError


async def serve(
    build: Callable[[], Parts], host: str, port: int, suggestions: list[str] | None = None
) -> None:
    """Until SIGINT or SIGTERM. To take a restored backup, it stops and builds everything anew."""
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    with sole_server(home := build().home):
        while not stop.is_set():
            backups.apply(home)
            async with build() as parts, running(parts, host, port, suggestions) as address:
                port = urlsplit(address).port or port
                link = parts.sign_in_link(parts.courier.address)
                gc.freeze()  # or a full collection would walk every imported module, in mid-reply
                print(f"Gofer is running, with its data in {home}\nSign in: {link}", flush=True)
                while not stop.is_set() and not backups.is_staged(home):
                    with suppress(TimeoutError):
                        await asyncio.wait_for(stop.wait(), 1)


@asynccontextmanager
async def running(
    parts: Parts, host: str, port: int, suggestions: list[str] | None = None
) -> AsyncIterator[str]:
    with bind(host, port) as listener:
        app = create_app(parts, host, suggestions)
        parts.courier.address = parts.settings.public_url or _address_of(listener)
        (parts.home / "address").write_text(parts.courier.address)
        async with working(parts), listening(app, listener) as address:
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
    try:
        yield _address_of(listener)
    finally:
        server.should_exit = True
        with suppress(asyncio.CancelledError):
            await task


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Embedded(uvicorn.Server):
    def capture_signals(self) -> Any:
        return nullcontext()


@contextmanager
def sole_server(home: Path) -> Iterator[None]:
    """A second launch of DBOS on the same SQLite file would run live steps twice."""
    lock = FileLock(home / "server.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise GoferError(
            "already_running",
            f"Another Gofer server is already running on {home}.",
            fix="Stop it first, or set GOFER_HOME to another folder.",
        ) from None
    try:
        yield
    finally:
        lock.release()
