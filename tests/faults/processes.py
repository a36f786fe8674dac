"""Gofer's real processes, each started again whenever it ends, as a service manager would."""

import asyncio
import signal
from contextlib import suppress
from pathlib import Path

from tests import forks
from tests.harness import environment
from tests.programs import free_port

ROOT = Path(__file__).parents[2]
STOP_SECONDS = 40


class Process:
    def __init__(self, module, role, settings, log, problems):
        port = free_port()
        self.role, self.url = role, f"http://127.0.0.1:{port}/api/v1"
        self.up = asyncio.Event()
        self.may_start = asyncio.Event()
        self.may_start.set()
        self.refused_starts = 0
        self._module, self._arguments = module, [role, "--port", port]
        self._environment = environment(settings) | {"PYTHONPATH": str(ROOT)}
        self._log, self._problems = log, problems
        self._process, self._told_to_end, self._rest = None, False, 0

    async def keep_running(self):
        try:
            while True:
                await self._run_once()
                await asyncio.sleep(self._rest)
                await self.may_start.wait()
        finally:
            self.signal(signal.SIGKILL)
            await self._process.wait()

    async def end(self, number, rest=0):
        """`rest` is how long it stays away."""
        self._told_to_end, self._rest, process = True, rest, self._process
        self.up.clear()
        self.signal(number)
        try:
            await asyncio.wait_for(process.wait(), STOP_SECONDS)
        except TimeoutError:
            self._problems.append(f"`gofer {self.role}` did not stop when told to")
            process.kill()

    async def command(self, *arguments):
        """A `gofer` command, with this process's settings."""
        process = await forks.start(self._module, arguments, self._environment, self._log.parent)
        assert await process.wait() == 0

    def signal(self, number):
        with suppress(ProcessLookupError):
            self._process.send_signal(number)

    async def _run_once(self):
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        self._process = await forks.start(
            self._module, self._arguments, self._environment, self._log.parent, **pipes
        )
        self._told_to_end, self._rest, line = False, 0, b""
        with self._log.open("ab", buffering=0) as log:
            async for line in self._process.stdout:
                log.write(line)
                if b" is running" in line and not self._told_to_end:
                    self.up.set()
        code = await self._process.wait()
        if self.up.is_set():
            self._problems.append(f"`gofer {self.role}` ended by itself, with {code}: {line}")
        elif not self._told_to_end:
            self.refused_starts += 1
        self.up.clear()
