"""The program of a worker process: it reads a call, makes it, and writes the outcome.

It imports next to nothing, so that it starts quickly. `worker.py` is the server's side.
"""

import faulthandler
import gc
import logging
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from gofer.services.base.errors import GoferError

GRACE_SECONDS = 10


def main(memory_bytes: int) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not be taken for a reply.
    logging.disable()
    # These are meant for the server. The worker ends when the server closes its input.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    _limit_memory(memory_bytes)
    gc.set_threshold(50_000)  # A parser keeps most of what it makes, so collecting often is waste.
    _send(replies, pickle.dumps(os.getpid()))  # On Windows the server's child is only a launcher.
    with suppress(EOFError):
        while True:
            _send(replies, _reply(*pickle.load(sys.stdin.buffer)))


def _limit_memory(memory_bytes: int) -> None:
    """The server watches the memory on every system. Linux can also refuse one sudden request."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes * 5 // 4,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # If a container runs out of memory, the server is to survive.
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def _reply(seconds: float, call: bytes) -> bytes:
    # The server keeps the time. This ends a call that outlives the server, even inside C code.
    faulthandler.dump_traceback_later(seconds + GRACE_SECONDS, exit=True)
    outcome: tuple[str, Any]
    try:
        function, arguments = pickle.loads(call)
        return pickle.dumps(("returned", function(*arguments)))
    except GoferError as error:
        outcome = "refused", error
    except MemoryError:
        outcome = "memory", None
    except RecursionError:
        outcome = "nested", None
    except BaseException as error:  # A panic in a Rust library is no `Exception`.
        # The message is left out, since it may quote the file.
        frames = "".join(traceback.format_tb(error.__traceback__, -6))
        outcome = "failed", f"{frames}{type(error).__name__}"
    finally:
        faulthandler.cancel_dump_traceback_later()
    return pickle.dumps(outcome)


def _send(replies: BinaryIO, reply: bytes) -> None:
    replies.write(reply)
    replies.flush()


if __name__ == "__main__":
    main(int(sys.argv[1]))
