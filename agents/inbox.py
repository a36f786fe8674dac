"""What the interaction agent has yet to answer. These rows give the order; the queue does not."""

from services.memory import conversation, log
from services.storage import Job, Row, Tx, tables
from services.storage.tables import inbox


def add_message(tx: Tx, text: str, key: str | None) -> Row:
    """Store a person's message with its turn. The same key again stores nothing."""
    if key and (known := log.keyed(tx, key)):
        return known
    entry = log.append(tx, None, "user_message", text, key=key)
    conversation.refresh(tx, entry)
    tx.insert(inbox, id=entry.id)
    _ring(tx, str(entry.id))
    return entry


def add_results(tx: Tx, entries: dict[int, Row]) -> None:
    """`entries` holds each run's entry in the conversation's log."""
    for run_id, entry in entries.items():
        tx.insert(inbox, id=entry.id, run_id=run_id)
    _ring(tx, str(entry.id))


def claim(tx: Tx, turn: str, characters: int) -> list[Row]:
    """The entries that this turn answers: all, but for messages past `characters`."""
    entries: list[Row] = []
    for row in tx.all(inbox, order=inbox.c.id):
        entry = tx.one(tables.log, id=row.id)
        characters -= len(entry.text)
        if entries and characters < 0 and entry.tag == "user_message":
            _ring(tx, f"{turn}.{entry.id}")
            break
        tx.update(inbox, {"turn": turn}, id=row.id)
        entries.append(entry)
    return entries


def runs_of(tx: Tx, turn: str) -> list[Row]:
    ids = [row.run_id for row in tx.all(inbox, turn=turn) if row.run_id]
    return tx.all(tables.runs, tables.runs.c.id.in_(ids), order=tables.runs.c.id)


def release(tx: Tx, turn: str) -> bool:
    """False if the turn's entries are answered already, by itself before a crash or by another."""
    return bool(tx.delete(inbox, turn=turn))


def _ring(tx: Tx, turn: str) -> None:
    tx.enqueue(Job("turn", turn, ""))
