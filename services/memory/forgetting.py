"""The one exception to append-only. Only a route calls this: no agent has a tool for it.

Log entries, facts, triggers and files that hold the words are deleted. Elsewhere, each piece of
text that holds them is replaced whole, since what surrounds a phrase is often the secret itself.
"""

import html
import re
import unicodedata
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from services.errors import GoferError
from services.files import attachments
from services.files import forgetting as files
from services.memory.search import index
from services.storage import Row, Tx, tables
from services.toolbox import approvals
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
    tables.policies: ("conditions",),
    tables.file_changes: ("path", "action", "purpose"),
}
BLANKED = {
    tables.agents: ("name", "about", "state"),
    tables.runs: ("instructions", "response", "code", "transcript"),
    tables.scripts: ("code", "state", "result"),
    tables.calls: ("arguments", "result"),
    tables.approvals: ("arguments", "details", "comment"),
    tables.arrivals: ("pending",),
    tables.files: ("purpose",),
    tables.connections: ("details",),
    tables.preferences: ("value",),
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
    copies, named = sum(map(len, found.values())) - len(main), _files(tx, words)
    records += [
        {"kind": "file", "text": name, "timestamp": row.created_at.isoformat()}
        for name, row in named[:SHOWN]
    ]
    total = len(main) + len(named)
    return {"records": records, "total": total, "copies": copies, "digest": _digest(found, named)}


def forget(tx: Tx, words: str, confirmed: str) -> tuple[set[int], set[str]]:
    """Gives the runs and the scripts that have lost part of their record, for the caller to end."""
    found, named = _matches(tx, words), _files(tx, words)
    if _digest(found, named) != confirmed:
        raise GoferError(
            "conflict", "Other records match now, so nothing was forgotten. Look again."
        )
    needle = _needle(words)
    for table, names in BLANKED.items():
        for row in found[table]:
            blanked = {
                name: _blanked(getattr(row, name), needle, _has_own_keys(table, name))
                for name in names
            }
            key = {column.name: getattr(row, column.name) for column in table.primary_key}
            tx.update(table, blanked | _consequences(table, row, blanked), **key)
    files.delete(tx, [row for _, row in named])
    erase_entries(tx, found[tables.log])
    for table in DELETED:
        for row in found[table]:
            tx.delete(table, id=row.id)
    # These hold whole drafts, encoded, where no words can be looked for.
    tx.delete(tables.undos, tool="mail.restoreDraft")
    tx.delete(tables.calls, tool="mail.restoreDraft")
    parts = [row for row in found[tables.calls] + found[tables.approvals] if row.script_id]
    runs = {row.run_id for row in parts + found[tables.scripts] if row.run_id}
    scripts = {row.script_id for row in parts} | {row.id for row in found[tables.scripts]}
    return runs | {row.id for row in found[tables.runs]}, scripts


def clear_chat(tx: Tx) -> None:
    """Open cards stay, as do triggers, facts and the agents' own logs."""
    cards = approvals.listed(tx, *approvals.OPEN)
    columns = [tables.log.c.id, tables.log.c.agent_id]
    others = tables.log.c.id.not_in([card.entry_id for card in cards])
    erase_entries(tx, tx.all(tables.log, others, columns=columns, agent_id=None))


def erase_entries(tx: Tx, entries: Collection[Row]) -> None:
    ids = [entry.id for entry in entries]
    for start in range(0, len(ids), PAGE):
        page = ids[start : start + PAGE]
        index.remove(tx, page)
        attachments.remove(tx, tx.all(tables.attachments, tables.attachments.c.entry_id.in_(page)))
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
    needle = _needle(words)

    def holds(table: sa.Table, row: Row, name: str) -> bool:
        value = getattr(row, name)
        if table is tables.preferences and row.name != "important_mail":
            return False
        if name == "attributes":  # the rest are Gofer's own
            value = [
                value.get("agent"),
                value.get("agents"),
                [f["name"] for f in value.get("files", [])],
            ]
        return bool(_blanked(value, needle, _has_own_keys(table, name)) != value)

    return {
        table: [row for row in tx.each(table) if any(holds(table, row, name) for name in names)]
        for table, names in (DELETED | BLANKED).items()
    }


def _files(tx: Tx, words: str) -> list[tuple[str, Row]]:
    needle = _needle(words)
    return files.holding(tx, lambda text: _blanked(text, needle, False) != text)


def _needle(words: str) -> re.Pattern[str]:
    if len(text := _folded(words)) < MIN_CHARS:
        raise GoferError("invalid_request", f"Give at least {MIN_CHARS} characters to look for.")
    is_short_word = re.fullmatch("[a-z]{1,4}", text)  # "Ted" is not in "created"
    return re.compile(("(?<![a-z])" if is_short_word else "") + re.escape(text))


def _has_own_keys(table: sa.Table, name: str) -> bool:
    """Whether a script, and not Gofer, chose the keys of this JSON."""
    return name == "state" or table is tables.calls


def _consequences(table: sa.Table, row: Row, blanked: dict[str, Any]) -> dict[str, Any]:
    """What has lost part of its content must not go on."""
    if table is tables.agents and blanked["name"] != row.name:
        return {"name": f"Forgotten {row.id}", "folded_name": f"forgotten{row.id}"}
    if table is tables.approvals and row.status in approvals.OPEN:
        return {"status": "withdrawn", "expires_at": None}
    if table is tables.preferences:
        return {"value": {"enabled": row.value["enabled"]}}  # back to the default rule
    return {}


def _blanked(value: Any, needle: re.Pattern[str], keys: bool) -> Any:
    if isinstance(value, dict):
        kept = [key for key in value if not (keys and needle.search(_folded(key)))]
        return {key: _blanked(value[key], needle, keys or key == "output") for key in kept}
    if isinstance(value, list):
        return [_blanked(item, needle, keys) for item in value]
    if value is None or isinstance(value, bool):
        return value
    text = str(value)  # a number may be a PIN
    return (
        GONE if needle.search(_folded(text)) or needle.search(_folded(_unescaped(text))) else value
    )


def _unescaped(text: str) -> str:
    """As it was before it was put in code, JSON or XML."""
    if "\\" not in text and "&" not in text:
        return ""
    text = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), text)
    return html.unescape(re.sub(r"\\+[nrt]", " ", text).replace("\\", ""))


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _around(text: str, words: str) -> str:
    start = max(text.casefold().find(words.strip().casefold()) - 100, 0)
    return "…" * (start > 0) + text[start : start + 300]


def _digest(found: dict[sa.Table, list[Row]], named: list[tuple[str, Row]]) -> str:
    ids = [[row.id for row in found[table]] for table in list(DELETED)[:3]]
    return digest([ids, [name for name, _ in named]])
