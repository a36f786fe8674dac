"""Tracks the health, languages and load of a node's executors, and picks one for each job."""

import asyncio
import logging
import time
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Literal

import httpx2

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.core.sandbox import Handler, Interrupted, Limits, ScriptResult
from gofer.services.extensions.executors import wire
from gofer.services.extensions.executors.host import EMPTY_SCRIPT
from gofer.services.extensions.executors.session import JobSession
from gofer.services.extensions.executors.wire import Capabilities, ExecutorJob

logger = logging.getLogger(__name__)
SILENCE_SECONDS = 5 * wire.HEARTBEAT_SECONDS
CHECK_SECONDS, FRESH_SECONDS = 2, 5
QUEUE_SECONDS = 30  # A script waits this long while every executor is full.
FULL = 429


class ExecutorStatus(JsonShape):
    url: str
    status: Literal["healthy", "down"]
    problem: str | None
    languages: list[str]
    load: int
    capacity: int


@dataclass
class Executor:
    """What the node last learned about one executor."""

    url: str
    problem: str | None = "it has not been asked yet"
    languages: list[str] = field(default_factory=list)
    capacity: int = 1
    others: int = 0  # This counts other nodes' scripts, as of the last health check.
    ours: int = 0
    used_at: float = 0

    def fail(self, problem: str) -> None:
        if problem != self.problem:
            logger.warning("The executor %s is left out: %s", self.url, problem)
        self.problem = problem


class ExecutorPool:
    def __init__(self, urls: list[str], token: str) -> None:
        self._servers = [Executor(url) for url in dict.fromkeys(urls)]
        self._http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"},
            timeout=SILENCE_SECONDS,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=32),
            # Scripts must not pass through a proxy that is meant for the internet.
            trust_env=False,
        )
        self._checking: asyncio.Task[None] | None = None
        self._checked_at = 0.0

    async def run(self, job: ExecutorJob, handler: Handler, limits: Limits) -> ScriptResult:
        """Runs a job on the least loaded executor.

        Raises `Interrupted` if the executor fails after starting it, since it may have made calls.
        """
        give_up_at, body = time.monotonic() + QUEUE_SECONDS, wire.line(job)
        if time.monotonic() - self._checked_at > FRESH_SECONDS:
            self._check_soon()
        while time.monotonic() < give_up_at:
            if not self._able(job.language):
                await asyncio.shield(self._check_soon())
                if not self._able(job.language):
                    return _not_run(job, self._why_none(job.language))
            for server in self._able(job.language):
                session = JobSession(self._http, server.url, job, handler, limits)
                if ended := await self._offer(server, body, session):
                    return ended
            await asyncio.sleep(0.1)
        return _not_run(job, f"No executor had room for {QUEUE_SECONDS} s.")

    async def status(self) -> list[ExecutorStatus]:
        await asyncio.shield(self._check_soon())
        return [
            {
                "url": server.url,
                "status": "down" if server.problem else "healthy",
                "problem": server.problem,
                "languages": server.languages,
                "load": server.others + server.ours,
                "capacity": server.capacity if server.languages else 0,
            }
            for server in self._servers
        ]

    async def close(self) -> None:
        if self._checking:
            self._checking.cancel()
            await asyncio.wait([self._checking])
        await self._http.aclose()

    async def _offer(
        self, server: Executor, body: bytes, session: JobSession
    ) -> ScriptResult | None:
        """Sends a job to an executor. Returns None if it was not accepted, so no call was made."""
        request = self._http.build_request("POST", f"{server.url}{wire.API}/jobs", content=body)
        server.ours, server.used_at = server.ours + 1, time.monotonic()
        try:
            async with aclosing(await self._http.send(request, stream=True)) as response:
                if response.status_code == 200:
                    return await session.run(response)
                if response.status_code != FULL:
                    server.fail(_refusal(response))
        except httpx2.HTTPError:
            server.fail("it does not answer")
        except Interrupted:
            server.fail("it failed in the middle of a script")
            raise
        finally:
            server.ours -= 1
        return None

    def _able(self, language: str) -> list[Executor]:
        able = [s for s in self._servers if not s.problem and language in s.languages]
        return sorted(able, key=lambda s: ((s.ours + s.others) / s.capacity, s.used_at))

    def _why_none(self, language: str) -> str:
        """Explains why no executor fits. It names no address, since anyone's script may see it."""
        if any(server.problem for server in self._servers):
            return f"No executor for {language} is healthy."
        offered = sorted({one for server in self._servers for one in server.languages})
        return f"No executor runs {language}. They run: {', '.join(offered)}."

    def _check_soon(self) -> asyncio.Task[None]:
        async def check_all() -> None:
            await asyncio.gather(*map(self._check, self._servers))
            self._checked_at = time.monotonic()

        if not self._checking or self._checking.done():
            self._checking = asyncio.create_task(check_all())
        return self._checking

    async def _check(self, server: Executor) -> None:
        url, body = f"{server.url}{wire.API}/capabilities", b""
        try:
            async with asyncio.timeout(CHECK_SECONDS), self._http.stream("GET", url) as response:
                if response.status_code != 200:
                    return server.fail(_refusal(response))
                async for chunk in response.aiter_raw():
                    if len(body := body + chunk) > 10_000:
                        raise ValueError
            told = Capabilities.model_validate_json(body)
        except (httpx2.HTTPError, TimeoutError):
            return server.fail("it does not answer")
        except ValueError:
            return server.fail("it is not a Gofer executor")
        server.languages, server.capacity = [*told.languages], told.capacity
        server.problem, server.others = None, max(told.load - server.ours, 0)
        return None


def _refusal(response: httpx2.Response) -> str:
    if response.status_code == 401:
        return "it refuses GOFER_EXECUTOR_TOKEN"
    return f"it answers with status {response.status_code}"


def _not_run(job: ExecutorJob, why: str) -> ScriptResult:
    error = GoferError("no_executor", why, fix="An admin can see more with `gofer executors`.")
    return ScriptResult.of((job.script or EMPTY_SCRIPT).state, None, error)
