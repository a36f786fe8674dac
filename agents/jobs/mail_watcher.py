"""Follows each inbox. A cursor commits with what it found, so no mail is missed or seen twice."""

import asyncio
import logging
from datetime import timedelta
from zoneinfo import ZoneInfo

from gofer.agents.engine.job_types import PeriodicTask
from gofer.agents.jobs import mail_tasks, mail_triage
from gofer.agents.jobs.triggers import fire
from gofer.agents.runtime import Runtime
from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.base.storage.tables import Connection, arrivals, connections, triggers
from gofer.services.core.chat import conversation
from gofer.services.features.accounts.providers import public_id
from gofer.services.features.mail import query
from gofer.services.features.mail.mailbox import Arrivals
from gofer.services.features.mail.mime import headers
from gofer.services.features.mail.tools.messages import view

logger = logging.getLogger(__name__)
LIST_SECONDS = 2
REMEMBERED = timedelta(days=60)
GATHER = timedelta(seconds=3)  # Mail that arrives within this time is screened in one call.


class MailWatcher:
    """Keeps one task for each connected account that falls to this process."""

    def __init__(self) -> None:
        self._tasks: dict[tuple[int, str | None], asyncio.Task[None]] = {}
        self._listing = asyncio.Lock()
        self.periodic_task = PeriodicTask(LIST_SECONDS, self._follow_accounts, may_overlap=True)

    async def _follow_accounts(self, runtime: Runtime) -> None:
        """A round lasts as long as the tasks that it starts, so that they end when it is ended."""
        if self._listing.locked():
            return
        async with self._listing:
            wanted = await _accounts_to_watch(runtime)
        for key in [key for key, task in self._tasks.items() if key not in wanted or task.done()]:
            self._tasks.pop(key).cancel()
        new = {
            key: asyncio.create_task(_watch(runtime, store, key[0]))
            for key, store in wanted.items()
            if key not in self._tasks
        }
        self._tasks |= new
        await asyncio.gather(*new.values(), return_exceptions=True)


async def _accounts_to_watch(runtime: Runtime) -> dict[tuple[int, str | None], Store]:
    wanted = {}
    for owner in await runtime.db.owners(connections):
        for row in await runtime.accounts.all(store := runtime.db.of(owner)):
            if row.status == "active" and (not runtime.node or runtime.node.has_share(row.id)):
                wanted[row.id, row.remote_id] = store
    return wanted


async def _watch(runtime: Runtime, store: Store, account_id: int) -> None:
    interval, failures = runtime.settings.mail_poll_seconds, 0
    while True:
        account = await store.one(connections, id=account_id)
        try:
            async with runtime.accounts.opened(store, account) as mailbox:
                found = await mailbox.arrivals(account.cursor)
                zone = await store.read(preferences.timezone)
                views = await asyncio.to_thread(_views, account, found, zone)
                await store.write(_take_in, account, found, views)
                failures = 0
                if not found.more:
                    await mailbox.wait_for_mail(found.cursor, interval)
        except Exception as error:
            if isinstance(error, GoferError) and error.code == "connection_expired":
                text = f"I can no longer watch {account.name}. {error.plain}"
                await asyncio.shield(store.write(conversation.show, "note", text, warning=True))
                return
            logger.warning("Watching account %d failed: %r", account_id, error)
            failures += 1
            await asyncio.sleep(min(2 ** min(failures, 12), max(interval, 1)))


def _views(account: Connection, found: Arrivals, zone: ZoneInfo) -> list[dict[str, str]]:
    mails = [view(account, stored, zone) for stored in found.messages]
    return [
        {"id": m.id, "from": m.sender[:200], "subject": m.subject[:200], "text": m.text[:1500]}
        for m in mails
    ]


def _take_in(tx: Tx, account: Connection, found: Arrivals, views: list[dict[str, str]]) -> None:
    unchanged = {"id": account.id, "cursor": account.cursor, "status": "active"}
    if not tx.update(connections, {"cursor": found.cursor}, **unchanged):
        return
    for stored, mail in zip(found.messages, views, strict=True):
        message_id = public_id(account, stored.id)
        # One of Gofer's own notifications, sent by mail, must not cause another.
        is_echo = headers.text(stored.mime, "X-Application") == "Apprise"
        if is_echo or tx.first(arrivals, message_id=message_id):
            continue
        filters = tx.all(triggers, triggers.c.when_mail > "", status="active")
        now = tx.now.astimezone(preferences.timezone(tx))
        matched = [
            t for t in filters if query.matches(t.when_mail or "", stored, account.name, now)
        ]
        for trigger in matched:
            if trigger.kind == "task":
                mail_tasks.add(tx, trigger, message_id)
            else:
                fire(tx, trigger, tx.now, queue=True, mail=mail)
            if trigger.once:
                tx.update(triggers, {"status": "completed", "advanced_at": tx.now}, id=trigger.id)
        told = any(trigger.kind == "reminder" for trigger in matched)
        unseen = "UNREAD" in stored.labels and not told and mail_triage.rule(tx)["enabled"]
        if unseen:
            tx.insert(arrivals, message_id=message_id, pending=mail, due_at=tx.now + GATHER)
        else:
            tx.insert(arrivals, message_id=message_id)
    if views:
        tx.delete(tables.arrivals, arrivals.c.created_at < tx.now - REMEMBERED)
