"""Implements all that a module can reach: three streams, a clock, random numbers and its tools.

It replaces wasmtime's own WASI, which reads stdin from a file, sleeps where no epoch can interrupt
it, and has a clock and random numbers that a replay could not repeat.
"""

import io
import random
import struct
import time
from collections.abc import Callable, Iterator
from typing import Any

from gofer.services.extensions.skills.wire import Message, SkillCaps, limit_error
from gofer.services.extensions.skills.worker.timer import RunTimer

SUCCESS, BAD_DESCRIPTOR, INVALID, NOT_SEEKABLE = 0, 8, 28, 70
NAME = b"skill\0"
TICK_NS = 100_000  # Each reading advances the clock by this much, so that a busy wait ends.
MAX_ITEMS = 1024  # One call may pass this many buffers or subscriptions.
SUBSCRIPTION = struct.Struct("<QB7xI4xQQH6x")


class ModuleExit(Exception):
    """Raised when a module calls `proc_exit`."""

    def __init__(self, status: int) -> None:
        self.status = status


class SystemCalls:
    """Each public method implements the import of that name. Returning None means success."""

    # This view is valid for one call only, since the memory may move when it grows.
    memory: memoryview

    def __init__(
        self,
        stdin: bytes,
        clock_ms: int,
        seed: int,
        caps: SkillCaps,
        timer: RunTimer,
        ask: Callable[[dict[str, Any], bytes], Message],
    ) -> None:
        self.caps, self.timer, self._ask = caps, timer, ask
        self.written = {1: bytearray(), 2: bytearray()}
        self._stdin, self._answer = io.BytesIO(stdin), b""
        self._now_ns, self._random = clock_ms * 10**6, random.Random(seed)

    def call(self, path: int, path_size: int, arguments: int, size: int) -> int:
        if path_size + size > self.caps.output_bytes:
            raise limit_error(f"limit of {self.caps.output_bytes:,} bytes for a tool's arguments")
        tool = bytes(self._at(path, path_size)).decode(errors="replace")
        given = bytes(self._at(arguments, size))
        self.timer.stop()
        head, self._answer = self._ask({"kind": "call", "tool": tool}, given)
        self.timer.start()
        self._now_ns = max(self._now_ns, head["clock_ms"] * 10**6)
        return len(self._answer)

    def answer(self, to: int, size: int) -> int:
        return self._put(to, self._answer[:size])

    def fd_read(self, fd: int, buffers: int, count: int, done: int) -> int:
        if fd != 0:
            return BAD_DESCRIPTOR
        return self._pack(done, "<I", sum(map(self._stdin.readinto, self._each(buffers, count))))

    def fd_write(self, fd: int, buffers: int, count: int, done: int) -> int:
        if fd not in self.written:
            return BAD_DESCRIPTOR
        stream, before = self.written[fd], len(self.written[fd])
        for buffer in self._each(buffers, count):
            if len(stream) + len(buffer) > self.caps.output_bytes:
                raise limit_error(f"output limit of {self.caps.output_bytes:,} bytes")
            stream += buffer
        return self._pack(done, "<I", len(stream) - before)

    def fd_fdstat_get(self, fd: int, to: int) -> int:
        # The bits are the rights to write or to read, and to poll.
        rights = 1 << (6 if fd else 1) | 1 << 27
        return self.fd_close(fd) or self._pack(to, "<8xQ8x", rights)

    def fd_filestat_get(self, fd: int, to: int) -> int:
        return self.fd_close(fd) or self._pack(to, "64x")

    def fd_fdstat_set_flags(self, fd: int, _: int) -> int:
        return self.fd_close(fd)

    def fd_seek(self, fd: int, *_: int) -> int:
        return self.fd_close(fd) or NOT_SEEKABLE

    def fd_close(self, fd: int) -> int:
        return BAD_DESCRIPTOR if fd > 2 else SUCCESS

    def args_sizes_get(self, count: int, size: int) -> None:
        self._pack(count, "<I", 1)
        self._pack(size, "<I", len(NAME))

    def args_get(self, pointers: int, to: int) -> None:
        self._pack(pointers, "<I", to)
        self._put(to, NAME)

    def environ_sizes_get(self, count: int, size: int) -> None:
        self._pack(count, "4x")
        self._pack(size, "4x")

    def environ_get(self, *_: int) -> None: ...

    def sched_yield(self) -> None: ...

    def clock_res_get(self, _: int, to: int) -> None:
        self._pack(to, "<Q", TICK_NS)

    def clock_time_get(self, _: int, __: int, to: int) -> None:
        self._now_ns += TICK_NS
        self._pack(to, "<Q", self._now_ns)

    def random_get(self, to: int, size: int) -> None:
        self._at(to, size)
        for start in range(0, size, 1 << 20):
            self._put(to + start, self._random.randbytes(min(size - start, 1 << 20)))

    def poll_oneoff(self, subscriptions: int, events: int, count: int, done: int) -> int:
        if not 0 < count <= MAX_ITEMS:
            return INVALID
        waits = []
        for tag, kind, _, when, _, flags in SUBSCRIPTION.iter_unpack(
            self._at(subscriptions, count * SUBSCRIPTION.size)
        ):
            # A stream is always ready, so it is never waited for.
            is_stream, is_absolute = kind != 0, flags & 1
            waits.append((0 if is_stream else max(when - self._now_ns * is_absolute, 0), tag, kind))
        soonest = min(waits)[0]
        if soonest / 1e9 > self.timer.left:
            raise limit_error(f"time limit of {self.caps.seconds:g} seconds")
        time.sleep(soonest / 1e9)
        self._now_ns += soonest
        due = [struct.pack("<Q2xB21x", tag, kind) for wait, tag, kind in waits if wait == soonest]
        self._put(events, b"".join(due))
        return self._pack(done, "<I", len(due))

    def proc_exit(self, status: int) -> None:
        raise ModuleExit(status)

    def _at(self, address: int, size: int) -> memoryview:
        if address + size > len(self.memory):
            raise IndexError
        return self.memory[address : address + size]

    def _each(self, buffers: int, count: int) -> Iterator[memoryview]:
        listed = bytes(self._at(buffers, 8 * min(count, MAX_ITEMS)))
        return (self._at(*buffer) for buffer in struct.iter_unpack("<II", listed))

    def _put(self, address: int, data: bytes) -> int:
        if data:
            self._at(address, len(data))[:] = data
        return len(data)

    def _pack(self, address: int, layout: str, *values: int) -> int:
        self._put(address, struct.pack(layout, *values))
        return SUCCESS
