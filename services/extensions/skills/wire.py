"""The messages between the server and a worker. Each is JSON, followed by raw bytes."""

import json
import struct
from dataclasses import dataclass
from typing import Any

from gofer.services.base.errors import GoferError

SIZES = struct.Struct("<II")
TIMED_OUT, OUT_OF_MEMORY = 90, 91  # A worker that ends itself exits with one of these.
Message = tuple[dict[str, Any], bytes]


@dataclass(frozen=True)
class SkillCaps:
    """The limits on one run of a skill."""

    seconds: float = 10  # This counts computing and sleeping, but not waiting for tools.
    memory_mb: int = 128
    calls: int = 1000
    waiting_seconds: float = 300  # This is the total time that a skill may wait for tools.
    compiling_seconds: float = 120
    # This applies separately to stdout, stderr and each tool call's arguments.
    output_bytes: int = 1_000_000
    input_bytes: int = 10_000_000
    table_elements: int = 100_000


def packed(head: dict[str, Any], body: bytes) -> bytes:
    text = json.dumps(head).encode()
    return SIZES.pack(len(text), len(body)) + text + body


def limit_error(which: str) -> GoferError:
    return GoferError("limit", f"The skill was stopped at its {which}.")
