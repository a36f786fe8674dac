"""Works in the Drafts and Sent folders.

A draft's id is `UIDVALIDITY-UID`, so each version of it has its own.
"""

import re

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.imap.criteria import containing
from gofer.services.features.mail.imap.session import ImapSession
from gofer.services.features.mail.mailbox import MARKER, StoredDraft
from gofer.services.features.mail.mime.headers import joined
from gofer.services.features.mail.mime.message import parse
from gofer.services.features.mail.mime.raw_headers import raw_header, thread_of


def newest(session: ImapSession, limit: int) -> list[StoredDraft]:
    validity = _open(session, "DRAFT")
    return _read(session, validity, session.search()[::-1][:limit]) if validity else []


def find(session: ImapSession, draft_id: str | None, marker: str | None) -> StoredDraft | None:
    if not (validity := _open(session, "DRAFT")):
        return None
    name = "Message-ID" if (marker or "").startswith("<") else MARKER
    uids = _by_id(session, validity, draft_id) or _marked(session, name, marker)
    return next(iter(_read(session, validity, uids[-1:])), None)


def save(session: ImapSession, raw: bytes, replacing: str | None) -> str:
    """Stores the new version before it removes the old one, so a failure loses nothing.

    If an earlier try stored it and got no answer, that copy is kept and no other is made.
    """
    folder = session.ensure("DRAFT")
    validity = session.open(folder, write=True)[b"UIDVALIDITY"]
    marker = joined(parse(raw, headers_only=True), MARKER).strip()
    marked = _marked(session, MARKER, marker)
    old = set(_by_id(session, validity, replacing) or marked[-1:])
    if marked and old != {marked[-1]}:
        for stored in _read(session, validity, marked[-1:]):
            if _content(stored.raw) == _content(raw):
                session.remove(sorted(old))
                return stored.id
    earlier = [] if session.client.has_capability("UIDPLUS") else session.search()
    answer = session.append(folder, raw, rb"\Draft", rb"\Seen")
    session.open(folder, write=True)
    if given := re.search(rb"APPENDUID \d+ (\d+)", answer):
        uid = int(given[1])
    else:
        uid = max(set(_copies(session, raw) or session.search()) - old - set(earlier), default=0)
    if not uid:
        message = "The mail server took the draft, but does not show it."
        raise GoferError("mail_unavailable", message, fix="Look in Drafts before trying again.")
    session.remove(sorted(old))
    return f"{validity}-{uid}"


def delete(session: ImapSession, draft_id: str) -> None:
    if validity := _open(session, "DRAFT", write=True):
        session.remove(_by_id(session, validity, draft_id))


def was_sent(session: ImapSession, marker: str) -> bool:
    return bool(_open(session, "SENT") and _marked(session, MARKER, marker))


def is_filed(session: ImapSession, raw: bytes) -> bool:
    return bool(_open(session, "SENT") and _copies(session, raw))


def file_sent(session: ImapSession, raw: bytes) -> None:
    if not is_filed(session, raw):
        session.append(session.ensure("SENT"), raw, rb"\Seen")


def _open(session: ImapSession, role: str, *, write: bool = False) -> int:
    folder = session.folder(role)
    return int(session.open(folder, write=write)[b"UIDVALIDITY"]) if folder else 0


def _by_id(session: ImapSession, validity: int, draft_id: str | None) -> list[int]:
    named = re.fullmatch(rf"{validity}-([1-9][0-9]{{0,9}})", draft_id or "")
    return session.search(b"UID", named[1].encode()) if named and int(named[1]) < 2**32 else []


def _marked(session: ImapSession, name: str, value: str | None) -> list[int]:
    if not (keys := containing(name, value or "")):
        return []
    # Not every server searches headers that it does not know, so the newest are read in any case.
    count = session.state[b"EXISTS"]
    last = session.search(b"%d:*" % max(1, count - 20)) if count else []
    heads = session.fetch(sorted({*session.search(*keys), *last}), "BODY.PEEK[HEADER]")
    mimes = {uid: parse(data[b"BODY[HEADER]"], headers_only=True) for uid, data in heads.items()}
    return sorted(
        uid
        for uid, mime in mimes.items()
        if value in (raw_header(mime, name), joined(mime, name).strip())
    )


def _copies(session: ImapSession, raw: bytes) -> list[int]:
    mime = parse(raw, headers_only=True)
    marked = _marked(session, MARKER, joined(mime, MARKER).strip())
    return marked or _marked(session, "Message-ID", raw_header(mime, "Message-ID"))


def _read(session: ImapSession, validity: int, uids: list[int]) -> list[StoredDraft]:
    raws = {uid: data[b"BODY[]"] for uid, data in session.fetch(uids, "BODY.PEEK[]").items()}
    return [
        StoredDraft(f"{validity}-{uid}", thread_of(parse(raw, headers_only=True)), raw)
        for uid, raw in sorted(raws.items(), reverse=True)
    ]


def _content(raw: bytes) -> list[object]:
    """The parts of a draft that stay the same when it is composed twice."""
    mime = parse(raw)
    leaves = [part for part in mime.walk() if not part.is_multipart()]
    return [
        *(joined(mime, name) for name in ("From", "To", "Cc", "Bcc", "Subject")),
        *((part.get_filename(), str(part.get_payload()).splitlines()) for part in leaves),
    ]
