"""Finds messages by id and by thread, in whichever folder they are now."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import unquote

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.imap.criteria import any_of, before, containing, since
from gofer.services.features.mail.imap.folders import ImapFolder
from gofer.services.features.mail.imap.messages import LocatedMessage, load, time_of
from gofer.services.features.mail.imap.session import ImapSession
from gofer.services.features.mail.mailbox import StoredMessage
from gofer.services.features.mail.mime.message import parse
from gofer.services.features.mail.mime.raw_headers import THREADING, thread_ids

# Where each id was last seen. A hint is checked on every use.
Hints = dict[str, tuple[ImapFolder, int]]
REMEMBERED = 5000
ROUNDS = 8
_ID = re.compile(r"[0-9a-f]{20}")


def missing(what: str = "message") -> GoferError:
    return GoferError("not_found", f"The mailbox has no such {what}.", fix="Search again.")


def remember(session: ImapSession, hints: Hints, found: Iterable[LocatedMessage]) -> None:
    if len(hints) > REMEMBERED:
        hints.clear()
    # Except on Gmail, the copy in a folder such as All Mail does not show where else it is.
    placed = [held for held in found if session.is_gmail or held.folder.role != "ALL"]
    hints.update({held.stored.id: (held.folder, held.uid) for held in placed})


def locate(session: ImapSession, ids: Collection[str], hints: Hints) -> dict[str, LocatedMessage]:
    wanted = {name for name in ids if _ID.fullmatch(name)}
    found: dict[str, LocatedMessage] = {}

    def look(folder: ImapFolder, uids: list[int]) -> None:
        for held in load(session, folder, uids):
            if held.stored.id in wanted:
                wanted.remove(held.stored.id)
                found[held.stored.id] = held

    hinted = defaultdict(list)
    for folder, uid in filter(None, map(hints.get, wanted)):
        hinted[folder].append(uid)
    for folder, uids in hinted.items():
        if folder.role == "INBOX" or folder in session.folders:
            look(folder, uids)
    for folder in session.homes if wanted else []:
        if wanted and session.try_open(folder):
            look(folder, _received_with(session, wanted))
    remember(session, hints, found.values())
    return found


def within(session: ImapSession, folder: ImapFolder, ids: set[str]) -> set[str]:
    """Those of `ids` that this folder holds."""
    session.open(folder)
    return ids & {held.stored.id for held in load(session, folder, _received_with(session, ids))}


def _received_with(session: ImapSession, ids: set[str]) -> list[int]:
    """The open folder's messages that arrived at the times with which these ids begin."""
    times = {datetime.fromtimestamp(int(name[:8], 16), UTC) for name in ids}
    dated = session.fetch(session.search(*since(min(times)), *before(max(times))), "INTERNALDATE")
    return [uid for uid, data in dated.items() if time_of(data) in times]


def whole_message(session: ImapSession, message_id: str, hints: Hints) -> StoredMessage:
    if held := locate(session, [message_id], hints).get(message_id):
        for data in session.fetch([held.uid], "BODY.PEEK[]").values():
            return replace(held.stored, mime=parse(data[b"BODY[]"]), raw=data[b"BODY[]"])
    raise missing()


def without_copies(session: ImapSession, found: list[LocatedMessage]) -> list[LocatedMessage]:
    """Leaves out what a folder such as All Mail only repeats from the inbox, Sent or Drafts."""
    if session.is_gmail:  # There each copy has all of the message's labels.
        return found
    copies = {held.stored.id: held for held in found if held.folder.role == "ALL"}
    names = [name for held in copies.values() for name in thread_ids(held.stored.mime)[-1:]]
    repeated = {
        held.stored.id
        for folder in session.folders
        if names and folder.role in ("INBOX", "SENT", "DRAFT")
        for held in _mentioning(session, folder, names, ["Message-ID"])
    }
    return [h for h in found if h.folder.role != "ALL" or h.stored.id not in repeated]


def thread(session: ImapSession, thread_id: str, hints: Hints) -> list[StoredMessage]:
    found = locate(session, [thread_id], hints)  # A message with no Message-ID is its own thread.
    known, new = set[str](), {unquote(thread_id)}
    # Some programs name only the parent, so each message found can lead to more.
    for _ in range(ROUNDS):
        known |= new
        for folder in session.homes:
            for held in _mentioning(session, folder, sorted(new)[:100], THREADING):
                if known.intersection(thread_ids(held.stored.mime)):
                    found.setdefault(held.stored.id, held)
        new = {name for held in found.values() for name in thread_ids(held.stored.mime)} - known
        if not new:
            break
    remember(session, hints, found.values())
    messages = [held.stored for held in found.values() if "DRAFT" not in held.stored.labels]
    if not messages:
        raise missing("thread")
    messages.sort(key=lambda message: (message.received, len(thread_ids(message.mime))))
    return [replace(message, thread_id=thread_id) for message in messages]


def _mentioning(
    session: ImapSession, folder: ImapFolder, names: list[str], fields: Collection[str]
) -> list[LocatedMessage]:
    uids: set[int] = set()
    for start in range(0, len(names), 10):
        some = names[start : start + 10]
        keys = any_of(containing(field, f"<{name}>") for name in some for field in fields)
        if keys and session.try_open(folder):
            uids.update(session.search(*keys))
    return load(session, folder, sorted(uids)[-200:])
