"""What the interaction agent has yet to answer. These rows give the order; the queue does not."""

from collections.abc import Sequence

from gofer.agents import failed_turns, typed_approval
from gofer.services.base.logs import log
from gofer.services.base.storage import Job, Row, Tx, tables
from gofer.services.base.storage.tables import MessageOrigin, inbox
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
) -> Row:
    """Store a person's message with its turn. The same key again stores nothing."""
    if key and (known := log.keyed(tx, key)):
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
        _ring(tx, str(entry.id))
    return entry


def add_results(tx: Tx, entries: dict[int, Row]) -> None:
    """`entries` holds each run's entry in the conversation's log."""
    for run_id, entry in entries.items():
        origin = origins.of_result(tx, tx.one(tables.runs, id=run_id))
        tx.insert(inbox, id=entry.id, run_id=run_id, **vars(origin))
    _ring(tx, str(entry.id))


def claim(tx: Tx, turn: str, characters: int) -> list[Row]:
    """The entries that a turn answers: the same ones each time, and none once it has ended.

    A turn is named for the entry that rang for it. It takes later messages too, while they fit.
    A retry's entries are claimed for it already.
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


def runs_of(tx: Tx, turn: str) -> list[Row]:
    ids = [row.run_id for row in tx.all(inbox, turn=turn) if row.run_id]
    return [tx.one(tables.runs, id=run_id) for run_id in sorted(ids)]


def origin_of(tx: Tx, turn: str) -> origins.Origin:
    return origins.merged(tx.all(inbox, turn=turn))


def release(tx: Tx, turn: str) -> bool:
    """False if the turn has ended already."""
    return bool(tx.delete(inbox, turn=turn))


def _ring(tx: Tx, turn: str) -> None:
    tx.enqueue(Job("turn", turn, ""))
