"""The one exception to append-only. Only a route calls this: no agent has a tool for it.

Log entries, facts and triggers that hold the words are deleted. Everywhere else, each piece of
text that holds them is replaced whole, since what surrounds a phrase is often the secret itself.
"""

import unicodedata
from collections.abc import Collection, Iterator
from typing import Any

import sqlalchemy as sa

from services.errors import GoferError
from services.memory.search import index
from services.storage import Row, Tx, tables
from services.toolbox.journal import digest

GONE = "[forgotten]"
MIN_CHARS = 2
SHOWN = 200
PAGE = 2000
DELETED = {
    tables.log: ("text", "attributes"),
    tables.facts: ("text",),
    tables.triggers: ("payload", "title", "when_mail", "unless_mail", "imported"),
    tables.summaries: ("text",),
    tables.undos: ("arguments",),
}
BLANKED = {
    tables.agents: ("name", "about", "state"),
    tables.runs: ("instructions", "response", "code", "transcript"),
    tables.scripts: ("code", "state", "result"),
    tables.calls: ("arguments", "result"),
    tables.approvals: ("arguments", "details", "comment"),
    tables.arrivals: ("pending",),
    tables.connections: ("details",),
}


def preview(tx: Tx, words: str) -> dict[str, Any]:
    found = _matches(tx, words)
    main = [(table, row) for table in list(DELETED)[:3] for row in found[table]]
    records = [
        {
            "kind": row.tag if table is tables.log else table.name.removesuffix("s"),
            "text": _around(getattr(row, DELETED[table][0]), words),
            "timestamp": row.created_at.isoformat(),
        }
        for table, row in main[:SHOWN]
    ]
    copies = sum(map(len, found.values())) - len(main)
    return {"records": records, "total": len(main), "copies": copies, "digest": _digest(found)}


def forget(tx: Tx, words: str, confirmed: str) -> None:
    found = _matches(tx, words)
    if _digest(found) != confirmed:
        raise GoferError(
            "conflict", "Other records match now, so nothing was forgotten. Look again."
        )
    needle = _folded(words)
    for table, names in BLANKED.items():
        for row in found[table]:
            blanked = {name: _blanked(getattr(row, name), needle) for name in names}
            tx.update(table, blanked | _consequences(table, row, blanked), id=row.id)
    erase_entries(tx, found[tables.log])
    for table in DELETED:
        for row in found[table]:
            tx.delete(table, id=row.id)
    # These hold whole drafts, encoded, where no words can be looked for.
    tx.delete(tables.undos, tool="mail.restoreDraft")
    tx.delete(tables.calls, tool="mail.restoreDraft")


def clear_chat(tx: Tx) -> None:
    """Open cards stay, as do triggers, facts and the agents' own logs."""
    cards = tx.all(tables.approvals, tables.approvals.c.status.in_(("waiting", "unknown")))
    columns = [tables.log.c.id, tables.log.c.agent_id]
    others = tables.log.c.id.not_in([card.entry_id for card in cards])
    erase_entries(tx, tx.all(tables.log, others, columns=columns, agent_id=None))


def erase_entries(tx: Tx, entries: Collection[Row]) -> None:
    ids = [entry.id for entry in entries]
    for start in range(0, len(ids), PAGE):
        page = ids[start : start + PAGE]
        index.remove(tx, page)
        for table in (tables.log, tables.undos, tables.inbox):
            tx.delete(table, table.c.id.in_(page))
        tx.update(tables.facts, {"entry_id": None}, tables.facts.c.entry_id.in_(page))
    # A summary may say it in other words. It is written again from what is left.
    for agent_id in {entry.agent_id for entry in entries}:
        tx.delete(tables.summaries, agent_id=agent_id)
    index.purge(tx)
    tx.delete(tables.events)
    tx.emit("hello", stale=True)


def _matches(tx: Tx, words: str) -> dict[sa.Table, list[Row]]:
    if len(needle := _folded(words)) < MIN_CHARS:
        raise GoferError("invalid_request", f"Give at least {MIN_CHARS} characters to look for.")
    return {
        table: [
            row
            for row in tx.each(table)
            if any(needle in _folded(text) for name in names for text in _texts(getattr(row, name)))
        ]
        for table, names in (DELETED | BLANKED).items()
    }


def _consequences(table: sa.Table, row: Row, blanked: dict[str, Any]) -> dict[str, Any]:
    """What has lost part of its content must not go on."""
    if table is tables.agents and blanked["name"] != row.name:
        return {"name": f"Forgotten {row.id}", "folded_name": f"forgotten{row.id}"}
    if table is tables.approvals and row.status in ("waiting", "unknown"):
        return {"status": "withdrawn", "expires_at": None}
    if table is tables.runs and row.status == "waiting":
        return {"status": "stopped", "transcript": None}
    return {}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _texts([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)  # a number may be a PIN


def _blanked(value: Any, needle: str) -> Any:
    if isinstance(value, dict):
        return {
            key: _blanked(item, needle) for key, item in value.items() if needle not in _folded(key)
        }
    if isinstance(value, list):
        return [_blanked(item, needle) for item in value]
    return GONE if any(needle in _folded(text) for text in _texts(value)) else value


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _around(text: str, words: str) -> str:
    start = max(text.casefold().find(words.strip().casefold()) - 100, 0)
    return "…" * (start > 0) + text[start : start + 300]


def _digest(found: dict[sa.Table, list[Row]]) -> str:
    return digest([[row.id for row in found[table]] for table in list(DELETED)[:3]])
