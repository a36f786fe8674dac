"""What is asked of the index, and what it gives."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

NEAR = 3  # words that may stand between two that are close


@dataclass(frozen=True)
class Pattern:
    """Any of the words or phrases, any word that starts with one, or two of them close together."""

    kind: Literal["any", "prefix", "near"]
    words: tuple[str, ...]


class IndexedEntry(NamedTuple):
    id: int
    agent_id: int | None
    tag: str
    created_at: datetime
    size: int
    fingerprint: int
