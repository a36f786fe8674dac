"""Runs an MCP server that is a program, and gives the SDK its standard input and output.

The SDK's own launcher is not used, because it reads lines of any length, does not report how the
program ended, and leaves the program's children running when it exits.
"""

import asyncio
import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from gofer.services.base import subprocesses
from gofer.services.base.errors import GoferError
from gofer.services.extensions.sources.command import Command
from gofer.services.extensions.sources.link import MAX_RESPONSE_BYTES, EnvSignature, Link

GRACE_SECONDS = 1
KEPT_BYTES = 64_000
# Many servers print a banner, so this many lines in a row may be something other than MCP.
MAX_STRAY_LINES = 200


class StdioServer:
    def __init__(self, link: Link, secret: EnvSignature | None) -> None:
        self.link = link
        self.secrets = set(secret.secrets if secret else ())
        self._command = Command.parse(link.source.location)
        given = secret.env if secret else {}
        if self._command.secret and not given:
            raise link.sign_in_needed()
        self._env = get_default_environment() | self._command.env | given
        self._process: asyncio.subprocess.Process | None = None
        self._stderr = self._stray = b""
        self._ending = ""

    @property
    def is_alive(self) -> bool:
        return not self._ending and (not self._process or self._process.returncode is None)

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[Any]:
        self._process = process = await self._start()
        family = subprocesses.ProcessFamily(process.pid)
        heard, incoming = anyio.create_memory_object_stream[SessionMessage]()
        outgoing, said = anyio.create_memory_object_stream[SessionMessage]()
        pumps = self._read(process, heard), self._write(process, said), self._read_stderr(process)
        tasks = list(map(asyncio.create_task, pumps))
        try:
            with incoming, outgoing:
                yield incoming, outgoing
        finally:
            with anyio.CancelScope(shield=True):
                await _stop(process, family)
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
                with anyio.move_on_after(GRACE_SECONDS):
                    # A pipe closes only once it has been read to its end.
                    await process.communicate()

    def diagnostics(self) -> str:
        # The text is scrubbed before it is cut, since half of a secret would not be recognised.
        def end_of(data: bytes) -> str:
            return str(self.link.scrubber.json(data.decode(errors="replace"))).strip()[-600:]

        stray = self._stray and f"It printed something that is not MCP: {end_of(self._stray)}"
        stderr = self._stderr.strip() and f"Its error output ends: {end_of(self._stderr)}"
        return "\n".join(str(part) for part in (self._ending, stray, stderr) if part)

    async def _start(self) -> asyncio.subprocess.Process:
        pipe, words = asyncio.subprocess.PIPE, self._command.words
        # The program runs in the folder in which its command was typed.
        folder = self.link.source.options.get("cwd")
        try:
            return await asyncio.create_subprocess_exec(
                self._program(),
                *words[1:],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=self._env,
                cwd=folder if folder and await anyio.Path(folder).is_dir() else None,
                limit=MAX_RESPONSE_BYTES,
                **subprocesses.DETACHED,
            )
        except (OSError, ValueError) as error:
            message = f"{words[0]} could not be started: {getattr(error, 'strerror', error)}."
            fix = "Install it, or give its full path."
            raise GoferError("unreachable", message, fix=fix) from None

    def _program(self) -> str:
        """Windows itself finds only an .exe by its bare name, and `npx` is npx.cmd there."""
        name = self._command.words[0]
        found = shutil.which(name, path=self._env.get("PATH")) if sys.platform == "win32" else None
        return found or name

    async def _read(
        self, process: asyncio.subprocess.Process, heard: ObjectSendStream[SessionMessage]
    ) -> None:
        assert process.stdout
        strays = 0
        async with heard:
            try:
                while strays < MAX_STRAY_LINES and (line := await process.stdout.readline()):
                    if message := _message(line):
                        strays, self._stray = 0, b""
                        await heard.send(message)
                    else:
                        strays, self._stray = strays + 1, line.strip()[-KEPT_BYTES:] or self._stray
            except ValueError:
                self._ending = f"It sent over {MAX_RESPONSE_BYTES:,} bytes at once."
                return
            self._ending = "It was stopped."
            if process.stdout.at_eof() and await _exits(process):
                self._ending = f"It exited with status {process.returncode}."

    async def _write(
        self, process: asyncio.subprocess.Process, said: ObjectReceiveStream[SessionMessage]
    ) -> None:
        assert process.stdin
        async with said:
            async for each in said:
                line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
                with suppress(OSError):  # If the pipe is broken, `_read` reports why.
                    process.stdin.write(f"{line}\n".encode())
                    await process.stdin.drain()

    async def _read_stderr(self, process: asyncio.subprocess.Process) -> None:
        assert process.stderr
        while chunk := await process.stderr.read(KEPT_BYTES):
            self._stderr = (self._stderr + chunk)[-KEPT_BYTES:]


def _message(line: bytes) -> SessionMessage | None:
    with suppress(ValueError):
        text = line.decode(errors="replace")
        return SessionMessage(jsonrpc_message_adapter.validate_json(text, by_name=False))
    return None


async def _exits(process: asyncio.subprocess.Process) -> bool:
    """Waits briefly for the exit. It polls, since `wait` also waits for children with the pipes."""
    with anyio.move_on_after(GRACE_SECONDS):
        while process.returncode is None:
            await asyncio.sleep(0.01)
    return process.returncode is not None


async def _stop(process: asyncio.subprocess.Process, family: subprocesses.ProcessFamily) -> None:
    assert process.stdin
    try:
        family.note_members()
        process.stdin.close()
        await _exits(process)
        family.stop(by_force=False)
        await _exits(process)
    finally:
        family.stop(by_force=True)
