"""What the server and a worker say to each other: JSON, followed by raw bytes."""

import json
import struct
from dataclasses import dataclass
from typing import Any

from gofer.services.base.errors import GoferError

SIZES = struct.Struct("<II")
Message = tuple[dict[str, Any], bytes]


@dataclass(frozen=True)
class SkillCaps:
    seconds: float = 10  # of computing and sleeping
    memory_mb: int = 128
    calls: int = 1000
    waiting_seconds: float = 300  # for tools, in all
    compiling_seconds: float = 120
    output_bytes: int = 1_000_000  # for each of stdout, stderr and a tool's arguments
    input_bytes: int = 10_000_000
    table_elements: int = 100_000


def packed(head: dict[str, Any], body: bytes) -> bytes:
    text = json.dumps(head).encode()
    return SIZES.pack(len(text), len(body)) + text + body


def limit_error(which: str) -> GoferError:
    return GoferError("limit", f"The skill was stopped at its {which}.")
