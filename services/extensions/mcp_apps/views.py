"""A view in the conversation. What it was given stays out of the log, which models read."""

from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log
from gofer.services.base.storage import Row, Tx, tables
from gofer.services.core.chat import conversation
from gofer.services.core.toolbox import Caller
from gofer.services.core.toolbox.journal import INSIDE
from gofer.services.core.toolbox.toolbox import VIEW
from gofer.services.extensions.remote.wire import CALL_PREFIX
from gofer.services.extensions.sources import records

MEDIA_TYPE = "text/html;profile=mcp-app"
MAX_PER_SCRIPT = 5


def is_visible(binding: dict[str, Any], to: str) -> bool:
    """`to` is "model" or "app"."""
    return to in binding.get("ui", {}).get("visibility", ("model", "app"))


def is_wanted(caller: Caller) -> bool:
    """Not for another Gofer's call, nor for each quiet run of a script trigger."""
    script_id = caller.script_id or ""
    is_quiet = not caller.logged and INSIDE not in script_id
    return not is_quiet and f":{CALL_PREFIX}" not in script_id


def add(tx: Tx, /, caller: Caller, source: Row, binding: dict[str, Any], **given: Any) -> None:
    """`given` holds the call's `arguments` and its `result`, as MCP has them."""
    key, script = VIEW + caller.call_id, VIEW + caller.call_id.rpartition(":")[0]
    others = tx.all(tables.log, tables.log.c.key.between(f"{script}:", f"{script}:~"))
    if log.keyed(tx, key) or len(others) >= MAX_PER_SCRIPT:
        return
    text = f"{source.name}: {binding['name']}"
    origin = {"source": source.name, "source_id": source.id, "uri": binding["ui"]["resourceUri"]}
    entry = conversation.show(tx, "view", text, key=key, **origin)
    # As a script's state, it is within reach of forgetting.
    blank: dict[str, Any] = dict(code="", language="view", seed=0, timezone="UTC")
    tx.insert(tables.scripts, id=f"{VIEW}{entry.id}", state=given, **blank)


def find(tx: Tx, entry_id: int) -> tuple[Row, Row]:
    """Its entry and its source."""
    if not (entry := tx.first(tables.log, id=entry_id, tag="view")):
        raise GoferError("not_found", "There is no such view.")
    found = records.named(tx, entry.attributes["source"])
    if not found or found[1].id != entry.attributes["source_id"]:
        raise GoferError("not_found", "The service that this came from has been removed.")
    return entry, found[1]


def given(tx: Tx, entry_id: int) -> dict[str, Any]:
    row = tx.first(tables.scripts, id=f"{VIEW}{entry_id}")
    if not row or "result" not in row.state:
        raise GoferError("not_found", "What this showed has been forgotten.")
    return dict(row.state)
