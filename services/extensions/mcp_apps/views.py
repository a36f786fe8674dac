"""Looks up a view in the chat. `sources.view_records` stores it when its tool is called."""

from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import LogEntry, Source
from gofer.services.extensions.sources import records


class ViewInput(JsonShape):
    """The tool call that a view shows."""

    arguments: dict[str, Any]
    result: dict[str, Any]


def find(tx: Tx, entry_id: int) -> tuple[LogEntry, Source]:
    """Returns the view's entry in the conversation, and the source that it came from."""
    if not (entry := tx.first(tables.log, id=entry_id, tag="view")):
        raise GoferError("not_found", "There is no such view.")
    found = records.named(tx, entry.attributes["source"])
    if not found or found[1].id != entry.attributes["source_id"]:
        raise GoferError("not_found", "The service that this came from has been removed.")
    return entry, found[1]


def input_of(tx: Tx, entry_id: int) -> ViewInput:
    view = tx.first(tables.views, id=entry_id)
    if not view or view.arguments is None or view.result is None:
        raise GoferError("not_found", "What this showed has been forgotten.")
    return {"arguments": view.arguments, "result": view.result}
