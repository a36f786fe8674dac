"""Stores each source's row, its tools, its search index and its larger parts."""

import re
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, new_id
from gofer.services.base.storage.tables import (
    Source,
    source_parts,
    source_terms,
    source_tools,
    sources,
)
from gofer.services.core.toolbox.ranking import Postings, indexed
from gofer.services.core.toolbox.typescript import in_code
from gofer.services.extensions.sources.kind import Description

# Gofer maintains these two sources itself, through `publish`. Each name is also its source's kind.
OWN = ("custom", "skills")
NAMED_IN_PROMPT = 20
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")


def visible(tx: Tx) -> dict[str, tuple[Tx, Source]]:
    """Returns each source that a person can use, with its scope. The nearest scope wins a name."""
    scopes = reversed(tx.scopes())
    return {row.name: (scope, row) for scope in scopes for row in scope.all(sources)}


def named(tx: Tx, name: str) -> tuple[Tx, Source] | None:
    found = ((scope, scope.first(sources, name=name)) for scope in tx.scopes())
    return next(((scope, row) for scope, row in found if row), None)


def added(tx: Tx) -> list[Source]:
    return [row for name, (_, row) in sorted(visible(tx).items()) if name not in OWN]


def find(tx: Tx, name: str) -> Source:
    if found := named(tx, name):
        return found[1]
    known = ", ".join(sorted(visible(tx))[:30]) or "none yet"
    raise GoferError(
        "not_found", f"There is no source named {name[:60]}.", fix=f"Sources: {known}."
    )


def check_name(tx: Tx, name: str, reserved: set[str]) -> None:
    if not _NAME.fullmatch(name) or name in ("then", "toJSON"):
        fix = "Use up to 40 letters, digits, _ and -, beginning with a letter."
        raise GoferError("invalid_arguments", f"{name[:60]!r} cannot name a source.", fix=fix)
    if name in (*reserved, *OWN):
        raise GoferError("conflict", f"{name} names built-in tools.", fix="Choose another name.")
    if tx.first(sources, name=name):
        fix = "Refresh it, remove it first, or choose another name."
        raise GoferError("conflict", f"There is a source named {name} already.", fix=fix)


def for_prompt(tx: Tx) -> list[str]:
    rows = sorted((row for _, row in visible(tx).values()), key=lambda row: row.created_at)
    shown = [
        in_code(row.name) + " (needs sign-in)" * (row.status != "ready")
        for row in rows[-NAMED_IN_PROMPT:]
    ]
    return shown + [f"{len(rows) - len(shown)} more sources"] * (len(rows) > len(shown))


def part(tx: Tx, source_id: str, name: str) -> Any:
    row = tx.first(source_parts, source_id=source_id, name=name)
    return row and row.value


def keep_part(tx: Tx, source_id: str, name: str, value: Any) -> None:
    tx.delete(source_parts, source_id=source_id, name=name)
    if value is not None:
        tx.insert(source_parts, source_id=source_id, name=name, value=value)


def change(tx: Tx, /, source_id: str, **values: Any) -> Source:
    tx.emit("changed", what="sources")
    for row in tx.update(sources, values, id=source_id):
        return row
    raise GoferError("not_found", "The source has been removed meanwhile.")


def replace_tools(
    tx: Tx, source_id: str, description: Description, postings: Postings, length: float
) -> Source:
    _clear(tx, source_id)
    tools = (
        {"source_id": source_id, "number": number, **vars(operation)}
        for number, operation in enumerate(description.operations)
    )
    tx.insert_many(source_tools, tools)
    terms = ({"source_id": source_id, "term": t, "postings": p} for t, p in postings.items())
    tx.insert_many(source_terms, terms)
    keep_part(tx, source_id, "definitions", description.definitions)
    keep_part(tx, source_id, "vectors", None)
    about = {name: getattr(description, name) for name in ("title", "base_url", "schemes")}
    about["warnings"] = [warning[:300] for warning in description.warnings[:100]]
    counts = {"tool_count": len(description.operations), "word_count": round(length)}
    return change(
        tx, source_id, status="ready", problem=None, about=about, revision=new_id(), **counts
    )


def publish(tx: Tx, name: str, description: Description) -> None:
    """Replaces the tools of one of the `OWN` sources. The source exists only while it has tools."""
    row = tx.first(sources, name=name)
    if not description.operations:
        return remove(tx, row.id) if row else None
    blank: dict[str, Any] = dict(location="", options={}, named=[], about={}, revision="")
    row = row or tx.insert(sources, id=new_id(), name=name, kind=name, status="ready", **blank)
    replace_tools(tx, row.id, description, *index(name, description))
    return None


def index(name: str, description: Description) -> tuple[Postings, float]:
    return indexed((f"{name}.{o.name}", o.description, o.input) for o in description.operations)


def remove(tx: Tx, source_id: str) -> None:
    _clear(tx, source_id)
    tx.delete(source_parts, source_id=source_id)
    tx.delete(sources, id=source_id)
    tx.emit("changed", what="sources")


def _clear(tx: Tx, source_id: str) -> None:
    for table in (source_tools, source_terms):
        tx.delete(table, source_id=source_id)
