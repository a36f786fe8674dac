"""Parses OpenPoke's logs. A line is `<TAG timestamp="…">TEXT</TAG>`, but not always valid XML."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from gofer.services.base.text import textfile

_LINE = re.compile(r'<(\w+)(?:\s+timestamp="([^"]*)")?[^>]*>([^<]*)</\1>')
NAMED_LINES = 10


@dataclass(frozen=True, slots=True)
class OpenPokeEntry:
    position: int  # Its place among the lines that parse, which is how a summary counts.
    tag: str
    stamp: str
    text: str


def parse(
    data: bytes, name: str, tags: Collection[str] | None, problems: list[str]
) -> list[OpenPokeEntry]:
    entries, unread, position = [], [], 0
    for number, line in enumerate(_lines(data), 1):
        if not (line := line.strip()):
            continue
        found = _LINE.fullmatch(line)
        if found and (tags is None or found[1] in tags):
            entries.append(OpenPokeEntry(position, found[1], found[2] or "", _unescaped(found[3])))
        else:
            unread.append(number)
        position += bool(found)
    if unread:
        more = f" and {len(unread) - NAMED_LINES:,} more" if len(unread) > NAMED_LINES else ""
        numbers = ", ".join(map(str, unread[:NAMED_LINES]))
        problems.append(f"{name}, line {numbers}{more}: not an entry of this log.")
    return entries


def times(entries: list[OpenPokeEntry], zone: ZoneInfo, otherwise: datetime) -> list[datetime]:
    """The time of each entry. One that has no time takes its neighbour's."""
    found: list[datetime | None] = []
    for entry in entries:
        found.append(_instant(entry.stamp, zone, found[-1] if found else None))
    first = next(filter(None, found), otherwise)
    return [time or first for time in found]


def _instant(stamp: str, zone: ZoneInfo, previous: datetime | None) -> datetime | None:
    try:
        local = datetime.fromisoformat(stamp)
        local = local.replace(tzinfo=local.tzinfo or zone)
        time = local.astimezone(UTC)
        # Going backwards within the hour that autumn repeats means its second pass.
        return local.replace(fold=1).astimezone(UTC) if previous and time < previous else time
    except (ValueError, OverflowError):
        return previous


def _lines(data: bytes) -> Iterator[str]:
    """Decodes the lines one by one, so that a broken character spoils only its own line."""
    is_wide = b"\0" in data[:4] and b"</" not in data
    for piece in [data] if is_wide else data.split(b"\n"):
        yield from textfile.lenient(piece).split("\n")


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").replace("\\n", "\n")
