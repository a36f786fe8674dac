"""Finds new mail in the inbox, and waits for it with IDLE. A cursor is `UIDVALIDITY:UID:TIME`."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.imap.criteria import since
from gofer.services.features.mail.imap.folders import INBOX, RESTORED
from gofer.services.features.mail.imap.library import CONNECTION_ERRORS, ImapError
from gofer.services.features.mail.imap.lookup import Hints, remember
from gofer.services.features.mail.imap.messages import load, time_of
from gofer.services.features.mail.imap.pool import ImapPool, connect, discard, interrupt
from gofer.services.features.mail.imap.session import ImapSession
from gofer.services.features.mail.imap.urls import MailServer
from gofer.services.features.mail.mailbox import Arrivals

BATCH = 50
OVERLAP = 300  # The seconds by which the server's clock may differ from ours.
IDLE_SECONDS = 9 * 60  # IDLE is then started anew, since routers forget a quiet connection.
PAUSE = 30


def arrivals(session: ImapSession, cursor: str | None, hints: Hints) -> Arrivals:
    now = int(time.time())
    validity, top = _last_uid(session)
    if not cursor:
        return Arrivals([], f"{validity}:{top}:{now}")
    known, last, seen, *renumbered = map(int, cursor.split(":"))
    if known != validity:  # The old UIDs mean nothing now, so go by date until caught up.
        last, renumbered = 0, [1]
    span = [b"UID", b"%d:%d" % (last + 1, top)]
    if renumbered and top > last:
        start = datetime.fromtimestamp(seen - 1, UTC)
        dated = session.fetch(session.search(*span, *since(start)), "INTERNALDATE")
        uids = sorted(uid for uid, data in dated.items() if time_of(data) >= start)
    else:
        uids = session.search(*span) if top > last else []
    found = [held for held in load(session, INBOX, uids[:BATCH]) if RESTORED not in held.flags]
    remember(session, hints, found)
    new = sorted((held.stored for held in found), key=lambda message: message.received)
    if len(uids) > BATCH:
        return Arrivals(
            new, ":".join(map(str, [validity, uids[BATCH - 1], seen, *renumbered])), True
        )
    return Arrivals(new, f"{validity}:{max(top, last)}:{max(seen, now - OVERLAP)}")


async def wait(server: MailServer, pool: ImapPool, cursor: str, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while True:
                try:
                    if await _listen(server, pool, cursor):
                        return
                except GoferError as error:
                    if error.code != "mail_unavailable":
                        raise
                    await asyncio.sleep(PAUSE)


async def _listen(server: MailServer, pool: ImapPool, cursor: str) -> bool:
    thread, clients = ThreadPoolExecutor(1, "imap-idle"), list[Any]()

    def begin() -> bool:
        clients.append(client := connect(server))
        if not client.has_capability("IDLE"):
            return False
        client.select_folder(INBOX.name, readonly=True)
        client.idle()
        return True

    def end() -> None:
        for client in clients:
            discard(client)

    try:
        idling = False
        with suppress(ImapError, *CONNECTION_ERRORS):
            idling = await asyncio.wrap_future(thread.submit(begin))
        # Looking only once IDLE has begun leaves no gap for mail to arrive in.
        if await pool.read(_has_news, cursor):
            return True
        started = time.monotonic()
        if idling and await asyncio.wrap_future(thread.submit(_idle, clients[0])):
            return True
        await asyncio.sleep(started + PAUSE - time.monotonic())
        return False
    finally:
        for client in clients:
            interrupt(client)
        thread.submit(end)  # It runs after `begin`, which may still be connecting.
        thread.shutdown(wait=False)


def _idle(client: Any) -> bool:
    end = time.monotonic() + IDLE_SECONDS
    with suppress(ImapError, *CONNECTION_ERRORS):
        while (left := end - time.monotonic()) > 0 and (said := client.idle_check(left)):
            if any(b"EXISTS" in response for response in said):
                return True
    return False


def _has_news(session: ImapSession, cursor: str) -> bool:
    validity, top = _last_uid(session)
    known, last, *_ = map(int, cursor.split(":"))
    return validity != known or top > last


def _last_uid(session: ImapSession) -> tuple[int, int]:
    """The inbox's UIDVALIDITY, and the highest UID that it has given out."""
    state = session.open(INBOX)
    if b"UIDNEXT" in state:
        return state[b"UIDVALIDITY"], state[b"UIDNEXT"] - 1
    return state[b"UIDVALIDITY"], max(session.search(), default=0)
