"""The read-only calendar provider for an .ics file at a web address.

The address often holds a secret, so it is kept in the vault.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from gofer.services.base import outbound, preferences
from gofer.services.base.documents import worker
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import OWNER, Store
from gofer.services.base.storage.tables import Connection
from gofer.services.features.accounts.connections import Connector
from gofer.services.features.calendar import feed, ics
from gofer.services.features.calendar.agenda import Agenda, Span
from gofer.services.features.calendar.calendars import Calendar, CalendarProvider

KIND = "ics"
CACHED_FOR = timedelta(minutes=5)


@dataclass
class SubscriptionProvider(CalendarProvider):
    connector: Connector
    _cache: dict[tuple[str, ZoneInfo], tuple[datetime, feed.Feed]] = field(default_factory=dict)

    async def open(self, store: Store, account: Connection) -> Calendar:
        return SubscribedCalendar(self, store, account)

    async def file_of(self, store: Store, account: Connection, tz: ZoneInfo) -> feed.Feed:
        if not (url := await self.connector.secret(store, account)):
            raise GoferError("connection_expired", "Its address is lost.", fix="Subscribe again.")
        now, key = store.db.clock(), (f"{store.owner} {url}", tz)
        self._cache = {
            k: kept for k, kept in self._cache.items() if abs(now - kept[0]) < CACHED_FOR
        }
        kept = self._cache.get(key) or (now, await _download(store, url, tz, now))
        self._cache[key] = kept
        return kept[1]


@dataclass(frozen=True)
class SubscribedCalendar:
    provider: SubscriptionProvider
    store: Store
    account: Connection

    async def agenda(self, span: Span) -> Agenda:
        file = await self.provider.file_of(self.store, self.account, span.tz)
        name = self.account.name
        return await worker.run(f"The calendar “{name}”", feed.agenda, file, span, name)


async def subscribe(
    connector: Connector, store: Store, name: str, url: str
) -> tuple[Connection, feed.Feed]:
    """`url` must come from the person and never a model: the owner's may be a private address."""
    url = re.sub(r"(?i)^webcals?://", "https://", url.strip())
    file = await _download(store, url, await store.read(preferences.timezone), store.db.clock())
    return await store.write(connector.add, KIND, name, url), file


async def _download(store: Store, url: str, tz: ZoneInfo, now: datetime) -> feed.Feed:
    answer = await outbound.fetch(
        url, named=[url] * (store.owner == OWNER), max_bytes=ics.MAX_BYTES
    )
    if answer.status != 200:
        message = f"The calendar's server answered with status {answer.status}."
        raise GoferError("unreachable", message, fix="Check that its address is still right.")
    name = "What is at that address"
    return await worker.run(name, feed.read, answer.body, name, tz, now, seconds=ics.SECONDS)
