"""Append-only logs: one for each agent, and one, with no agent, for the conversation."""

from collections.abc import Iterator, Sequence
from typing import Any
from zoneinfo import ZoneInfo

from services import preferences
from services.memory import xml
from services.memory.search import index
from services.storage import Row, Tx
from services.storage.tables import log

PAGE = 500
NEWEST_FIRST = log.c.id.desc()
PAGE_ONLY = ("turn", "runs", "agents")  # attributes that would only cost a model tokens


def append(
    tx: Tx, agent_id: int | None, tag: str, text: str, *, key: str | None = None, **attributes: Any
) -> Row:
    given = {name: value for name, value in attributes.items() if value is not None}
    entry = tx.insert(log, agent_id=agent_id, tag=tag, text=text, key=key, attributes=given)
    index.add(tx, entry)
    return entry


def keyed(tx: Tx, key: str) -> Row | None:
    return tx.first(log, key=key)


def recent(
    tx: Tx,
    agent_id: int | None,
    *,
    limit: int,
    characters: int,
    without: Sequence[int] = (),
    before: int | None = None,
) -> list[str]:
    """The newest elements that fit in both limits, oldest first, for a prompt."""
    zone = preferences.timezone(tx)
    elements: list[str] = []
    room = characters
    rows = tx.all(log, agent_id=agent_id, order=NEWEST_FIRST, limit=limit + len(without))
    older = [row for row in rows if row.id not in without and (not before or row.id < before)]
    for row in older[:limit]:
        shown = for_prompt(row, zone, characters // 4)
        room -= len(shown)
        if room < 0:
            break
        elements.append(shown)
    return elements[::-1]


def for_prompt(row: Row, zone: ZoneInfo, characters: int) -> str:
    attributes = {name: value for name, value in row.attributes.items() if name not in PAGE_ONLY}
    stamp = f"{row.created_at.astimezone(zone):%Y-%m-%d %H:%M}"
    return xml.element(row.tag, cut(row.text, characters), {"timestamp": stamp, **attributes})


def cut(text: str, characters: int) -> str:
    """The start and the end of a long text, since errors and conclusions come last."""
    if len(text) <= characters:
        return text
    head, tail = characters * 3 // 4, characters // 4
    gap = f"\n[cut: {len(text) - head - tail:,} of {len(text):,} characters left out]\n"
    return text[:head] + gap + text[len(text) - tail :]


def document(tx: Tx, agent: Row) -> Iterator[str]:
    """An agent's whole log as one XML document, line by line."""
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield xml.opening("log", {"agent": agent.name})
    last = 0
    while rows := tx.all(log, log.c.id > last, agent_id=agent.id, order=log.c.id, limit=PAGE):
        for row in rows:
            stamp = row.created_at.isoformat()
            yield xml.element(row.tag, row.text, {"timestamp": stamp, **row.attributes})
        last = rows[-1].id
    yield "</log>"
