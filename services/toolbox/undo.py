"""Takes back a change that the host noted in the chat."""

from services.errors import GoferError
from services.memory import conversation, log
from services.storage import Store, Tx, tables
from services.toolbox.toolbox import Toolbox


async def undo(toolbox: Toolbox, store: Store, note_id: int) -> None:
    row = await store.read(Tx.first, tables.undos, id=note_id)
    if row is None:
        raise GoferError("not_found", "There is nothing to undo there.")
    if not row.used:
        await toolbox.call_as_person(store, row.tool, row.arguments)
        await store.write(_mark_used, note_id)


def _mark_used(tx: Tx, note_id: int) -> None:
    if tx.update(tables.undos, {"used": True}, id=note_id, used=False):
        note = tx.one(tables.log, id=note_id)
        conversation.refresh(tx, note)
        log.append(tx, None, "undone", f"The person undid this: {note.text}")
