"""The types of the full-text index's queries and results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

NEAR = 3  # Two words are near each other if at most this many stand between them.


@dataclass(frozen=True)
class Pattern:
    """A query for `words`.

    The kind `any` matches any of the words or phrases, `prefix` matches a word that starts with
    one, and `near` matches two of them close together.
    """

    kind: Literal["any", "prefix", "near"]
    words: tuple[str, ...]


class IndexedEntry(NamedTuple):
    id: int
    agent_id: int | None
    tag: str
    created_at: datetime
    size: int
    fingerprint: int
