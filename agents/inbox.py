"""The entries that the interaction agent has yet to answer.

The job queue does not keep jobs in order, so the order of turns comes from these rows.
"""

from collections.abc import Sequence

from gofer.agents import failed_turns, typed_approval
from gofer.services.base.logs import log
from gofer.services.base.storage import Job, Tx, tables
from gofer.services.base.storage.tables import LogEntry, MessageOrigin, inbox
from gofer.services.core.chat import addresses, conversation
from gofer.services.core.toolbox import origins
from gofer.services.core.toolbox.approvals import Approvals
from gofer.services.features.files import attachments


def add_message(
    tx: Tx,
    approvals: Approvals,
    text: str,
    key: str | None,
    seen: list[str] | None = None,
    attached: Sequence[str] = (),
    token_id: str | None = None,
    unsaved: Sequence[str] = (),
) -> LogEntry:
    """Stores a person's message and queues its turn. The same key again stores nothing."""
    if key and (known := log.find_by_key(tx, key)):
        return known
    files = [attachments.view(attachments.find(tx, one)) for one in dict.fromkeys(attached)]
    entry = log.append(tx, None, "user_message", text, key=key, files=files or None)
    origin: MessageOrigin = "program" if token_id else "page"
    [entry] = tx.update(tables.log, {"origin": origin, "token_id": token_id}, id=entry.id)
    attachments.bind(tx, entry)
    addresses.keep_typed(tx, text)
    conversation.refresh(tx, entry)
    tx.must_reach_disk = True
    is_handled = not files and (
        typed_approval.handles(tx, approvals, entry, seen, unsaved)
        or failed_turns.retry_if_asked(tx, entry, token_id)
    )
    if not is_handled:
        tx.insert(inbox, id=entry.id, token_id=token_id)
        _queue_turn(tx, str(entry.id))
    return entry


def add_results(tx: Tx, entries: dict[int, LogEntry]) -> None:
    """`entries` holds each run's entry in the conversation's log."""
    for run_id, entry in entries.items():
        origin = origins.of_result(tx, tx.one(tables.runs, id=run_id))
        tx.insert(inbox, id=entry.id, run_id=run_id, **vars(origin))
    _queue_turn(tx, str(entry.id))


def claim(tx: Tx, turn: str, characters: int) -> list[LogEntry]:
    """Returns the entries that a turn answers: the same each time, and none once it has ended.

    A turn's id is the id of the entry that it was queued for. It also takes later messages, as
    long as they fit in `characters`. A retry's entries were assigned to it when it was queued.
    """
    rows = tx.all(inbox, order=inbox.c.id)
    own = next((row for row in rows if str(row.id) == turn), None)
    if own is None or own.turn is not None:
        return [tx.one(tables.log, id=row.id) for row in rows if row.turn == turn]
    entries = []
    for row in [row for row in rows if row.turn is None and origins.may_share_a_turn(row, own)]:
        entry = tx.one(tables.log, id=row.id)
        characters -= len(entry.text)
        if characters < 0 and row.id > own.id and row.run_id is None:
            break
        tx.update(inbox, {"turn": turn}, id=row.id)
        entries.append(entry)
    return entries


def runs_of(tx: Tx, turn: str) -> list[tables.Run]:
    ids = [row.run_id for row in tx.all(inbox, turn=turn) if row.run_id]
    return [tx.one(tables.runs, id=run_id) for run_id in sorted(ids)]


def origin_of(tx: Tx, turn: str) -> origins.Origin:
    return origins.merged(tx.all(inbox, turn=turn))


def release(tx: Tx, turn: str) -> bool:
    """Removes a turn's entries. Returns False if the turn had ended already."""
    return bool(tx.delete(inbox, turn=turn))


def _queue_turn(tx: Tx, turn: str) -> None:
    tx.enqueue(Job("turn", turn, ""))
