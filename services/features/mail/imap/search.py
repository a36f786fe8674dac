"""Searches across folders, a page at a time and newest first. Also finds people in recent mail."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from functools import partial

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.imap.criteria import (
    Keys,
    any_of,
    before,
    containing,
    gmail_label_keys,
    keyword_keys,
    since,
    translate,
)
from gofer.services.features.mail.imap.folders import ImapFolder
from gofer.services.features.mail.imap.lookup import Hints, remember, without_copies
from gofer.services.features.mail.imap.messages import LocatedMessage, load, time_of
from gofer.services.features.mail.imap.session import ImapSession
from gofer.services.features.mail.labels import label_key
from gofer.services.features.mail.mailbox import Contact, SearchPage
from gofer.services.features.mail.mime.message import parse
from gofer.services.features.mail.mime.raw_headers import ranked_contacts
from gofer.services.features.mail.query import QueryNode, hidden_labels, selects

SCAN = 500  # The most candidates that are read for one page.
LARGE_FOLDER = 2000
RECENT = 300

# A message's time, folder and UID. A page is named by one, so new mail does not shift it.
Position = tuple[int, int, int]


def search(
    session: ImapSession, query: QueryNode, limit: int, page: str | None, hints: Hints
) -> SearchPage:
    start, hidden = _position(page), hidden_labels(query)
    places: dict[Position, ImapFolder] = {}
    for folder in _folders_for(session, query):
        if folder.label not in hidden and _keys(session, query, folder, None) is not None:
            places |= dict.fromkeys(_candidates(session, folder, query, start), folder)
    order = sorted(places, reverse=True)
    found: dict[str, LocatedMessage] = {}
    done, most = 0, min(len(order), SCAN)
    while done < most and len(found) < limit:
        batch = order[done : min(most, done + max(limit - len(found), min(done, 50)))]
        loaded = _load(session, {position: places[position] for position in batch})
        for position in batch:
            if len(found) < limit:
                done += 1
                if (held := loaded.get(position)) and selects(query, held.stored):
                    found.setdefault(held.stored.id, held)
    remember(session, hints, found.values())
    token = "-".join(f"{n:x}" for n in order[done - 1]) if 0 < done < len(order) else None
    messages = [held.stored for held in found.values()]
    return SearchPage(messages, token, incomplete=bool(token) and len(found) < limit)


def contacts(session: ImapSession, own: str, query: str | None) -> list[Contact]:
    def recent(role: str, *fields: str) -> list[EmailMessage]:
        if not (folder := session.folder(role)):
            return []
        count = session.open(folder)[b"EXISTS"]
        keys = any_of(containing(field, query or "") for field in fields)
        uids = session.search(*keys or [b"%d:*" % max(1, count - RECENT)]) if count else []
        heads = session.header_fields(uids[-RECENT:], "FROM TO CC BCC").values()
        return [parse(head, headers_only=True) for head in reversed(heads)]

    received = [mime for role in ("INBOX", "ARCHIVE", "ALL") for mime in recent(role, "From")]
    return ranked_contacts(recent("SENT", "To", "Cc", "Bcc"), received, own, query)


def _folders_for(session: ImapSession, query: QueryNode) -> list[ImapFolder]:
    """On Gmail, the folder of a label that every match must have holds all that is sought."""
    if session.is_gmail:
        required = _required_labels(query)
        for folder in session.folders:
            if folder.label and label_key(folder.label) in required:
                apart = [one for one in session.homes if one.role in ("SPAM", "TRASH")]
                return list(dict.fromkeys([folder, *apart]))
    return session.homes


def _required_labels(query: QueryNode) -> set[str]:
    if query.kind == "and":
        return {label for child in query.value for label in _required_labels(child)}
    return {query.value} if query.kind == "label" else set()


def _keys(
    session: ImapSession, query: QueryNode, folder: ImapFolder, flags: Sequence[bytes] | None
) -> Keys:
    if session.is_gmail:
        return translate(query, folder, partial(gmail_label_keys, session.folders))
    return translate(query, folder, partial(keyword_keys, flags))


def _position(page: str | None) -> Position | None:
    if not page:
        return None
    if not re.fullmatch(r"[0-9a-f]{1,8}(-[0-9a-f]{1,8}){2}", page):
        raise GoferError("unsupported_query", "That is not a page of a search.", fix="Start again.")
    time, folder, uid = (int(part, 16) for part in page.split("-"))
    return time, folder, uid


def _candidates(
    session: ImapSession, folder: ImapFolder, query: QueryNode, start: Position | None
) -> list[Position]:
    state = session.try_open(folder)
    keys = _keys(session, query, folder, state.get(b"FLAGS", ()))
    if keys is None or not state.get(b"EXISTS"):
        return []
    end = datetime.fromtimestamp(start[0], UTC) if start else datetime.now(UTC)
    keys = [*keys, *before(end)] if start else keys
    number = zlib.crc32(folder.name.encode())
    # UIDs are not in order of time, and dating all of a large folder is slow, so its recent mail is
    # tried first.
    spans = (14, 120, 1000) if state[b"EXISTS"] > LARGE_FOLDER else ()
    for window in [*(since(end - timedelta(days)) for days in spans), []]:
        dated = session.fetch(session.search(*keys, *window), "INTERNALDATE")
        found = [(int(time_of(data).timestamp()), number, uid) for uid, data in dated.items()]
        found = [position for position in found if not start or position < start]
        if len(found) > SCAN:
            break
    return found


def _load(
    session: ImapSession, places: dict[Position, ImapFolder]
) -> dict[Position, LocatedMessage]:
    positions: dict[ImapFolder, dict[int, Position]] = defaultdict(dict)
    for position, folder in places.items():
        positions[folder][position[2]] = position
    found = [held for f, uids in positions.items() for held in load(session, f, list(uids))]
    return {positions[held.folder][held.uid]: held for held in without_copies(session, found)}
