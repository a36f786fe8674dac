"""Stores custom tools and their versions.

A replayed script may need any version, so versions are deleted only when a person asks Gofer to
forget something.
"""

from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import CustomTool, custom_tools, undos
from gofer.services.core.chat import conversation
from gofer.services.extensions.sources import records
from gofer.services.extensions.sources.kind import Description, Operation

SOURCE = "custom"


def current(tx: Tx) -> list[CustomTool]:
    return tx.all(custom_tools, is_current=True, order=custom_tools.c.name)


def history(tx: Tx, name: str) -> list[CustomTool]:
    """Returns every version of a tool, oldest first."""
    return tx.all(custom_tools, name=name, order=custom_tools.c.version)


def find(tx: Tx, name: str, version: int | None = None) -> CustomTool:
    which = {"is_current": True} if version is None else {"version": version}
    if row := tx.first(custom_tools, name=name, **which):
        return row
    if known := history(tx, name):
        lacks = "was removed" if version is None else f"has no version {version}"
        raise GoferError("not_found", f"{name} {lacks}. Its last version is {known[-1].version}.")
    names = ", ".join(row.name for row in current(tx)[:30]) or "none yet"
    raise GoferError("not_found", f"There is no saved tool {name}.", fix=f"Saved tools: {names}.")


def add(tx: Tx, name: str, source: str, compiled: dict[str, Any], call_id: str) -> CustomTool:
    """Saves the next version. If the same call is repeated after a crash, it adds nothing."""
    known = history(tx, name)
    if made := next((row for row in known if row.details["call_id"] == call_id), None):
        return made
    version, details = len(known) + 1, {**compiled, "call_id": call_id}
    row = tx.insert(
        custom_tools, name=name, version=version, is_current=False, source=source, details=details
    )
    old = next((f", in place of version {one.version}" for one in known if one.is_current), "")
    switch(tx, name, version, f"Saved the tool {name}, version {version}{old}.")
    return row


def switch(tx: Tx, name: str, version: int | None, note: str) -> None:
    """Makes a version current, or removes the tool, and notes that in the chat with Undo."""
    undo = {"name": name, "left": version, "before": _version_in_use(tx, name)}
    _use(tx, name, version)
    conversation.note(tx, note, undo=("customTools.restore", undo))


def restore(tx: Tx, name: str, left: int | None, before: int | None) -> None:
    if (now := _version_in_use(tx, name)) not in (left, before):
        since = "has been removed since" if now is None else f"is at version {now} now"
        message = f"The tool {name} {since}, so it was left as it is."
        raise GoferError("conflict", message, fix="Undo the later change first.")
    _use(tx, name, before)


def erase(tx: Tx, name: str) -> None:
    """Deletes every version of a tool, for a person who wants something in it forgotten."""
    tx.delete(custom_tools, name=name)
    for row in tx.all(undos, tool="customTools.restore"):
        if row.arguments["name"] == name:
            tx.delete(undos, id=row.id)
    _use(tx, name, None)


def _version_in_use(tx: Tx, name: str) -> int | None:
    row = tx.first(custom_tools, name=name, is_current=True)
    return row.version if row else None


def _use(tx: Tx, name: str, version: int | None) -> None:
    tx.update(custom_tools, {"is_current": False}, name=name, is_current=True)
    if version is not None:
        tx.update(custom_tools, {"is_current": True}, name=name, version=version)
    records.publish(tx, SOURCE, description(tx))
    tx.emit("changed", what="custom")


def description(tx: Tx) -> Description:
    operations = []
    for row in current(tx):
        about = {key: row.details[key] for key in ("description", "input", "output")}
        binding = {"name": row.name, "version": row.version}
        operations.append(Operation(row.name, effect="write", binding=binding, **about))
    return Description(operations, title="Saved tools")


def program(tx: Tx, name: str, version: int) -> dict[str, Any]:
    row = find(tx, name, version)
    return as_program(f"{SOURCE}.{name}@{version}", row.source, row.details)


def as_program(label: str, source: str, compiled: dict[str, Any]) -> dict[str, Any]:
    """Returns a compiled tool in the shape of `Program`, in the sandbox runner's custom.ts."""
    return {"label": label, "source": source, "code": compiled["code"], "map": compiled["map"]}
