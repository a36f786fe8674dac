"""Runs one of Gofer's own small programs, so that its time and memory are not the server's.

It also holds what starting and stopping any child process takes on each system.
"""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from gofer.services.base.errors import GoferError

# These options keep Ctrl-C, which is meant for the server, from a child. On Windows they also keep
# the child from opening a window.
DETACHED: dict[str, Any]
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NO_WINDOW}
else:
    DETACHED = {"start_new_session": True}
# The exit statuses of a process that has aborted, as Rust does when it is refused memory.
ABORTED = (-signal.SIGABRT, 0xC0000409)
_FOR_PYTHON = ("PYTHON", "LD_LIBRARY_PATH", "DYLD_", "SYSTEMROOT", "TZ", "LANG", "LC_")


def python_environment() -> dict[str, str]:
    """Only the variables that another Python needs to start and to find Gofer, so no secrets."""
    kept = {name: value for name, value in os.environ.items() if name.startswith(_FOR_PYTHON)}
    return kept | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}


class ProcessFamily:
    """A `DETACHED` child with all that it has started."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._members: set[psutil.Process] = set()
        with suppress(psutil.Error):
            self._members.add(psutil.Process(pid))

    def note_members(self) -> None:
        """Call this before the child is asked to end: on Windows only it leads to the others."""
        for member in list(self._members):
            with suppress(psutil.Error):
                self._members.update(member.children(recursive=True))

    def stop(self, *, by_force: bool) -> None:
        if sys.platform == "win32":  # There is only force, and there are no process groups.
            self.note_members()
            for member in self._members:
                with suppress(psutil.Error):
                    member.kill()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL if by_force else signal.SIGTERM)


async def run(program: Path, data: bytes, seconds: float) -> str:
    """Returns what the program prints. If it fails, the error is its last line of stderr."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", program, stdin=pipe, stdout=pipe, stderr=pipe, **DETACHED
    )
    try:
        out, err = await talk_to(process, data, seconds)
    except TimeoutError:
        raise GoferError("timeout", f"it took more than {seconds:g} seconds") from None
    if process.returncode:
        raise GoferError("failed", err.decode(errors="replace").strip().rpartition("\n")[2][:200])
    return out.decode()


async def talk_to(
    process: asyncio.subprocess.Process, data: bytes, seconds: float
) -> tuple[bytes, bytes]:
    """Sends `data`, and returns stdout and stderr. The process is ended even on a timeout."""
    try:
        return await asyncio.wait_for(process.communicate(data), seconds)
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
