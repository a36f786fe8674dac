"""Runs one of Gofer's own small programs, so that its time and memory are not the server's."""

import asyncio
import sys
from pathlib import Path

from gofer.services.base.errors import GoferError


async def run(program: Path, data: bytes, seconds: float) -> str:
    """Returns what the program prints. If it fails, the error is its last line of stderr."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", program, stdin=pipe, stdout=pipe, stderr=pipe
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
