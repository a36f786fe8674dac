"""Calendars that are read from an address. The address is often a secret, so it is in the vault."""

import asyncio
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from gofer.services.base import outbound, preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import OWNER, Row, Store, Tx
from gofer.services.base.vault import Vault
from gofer.services.features.accounts import connections
from gofer.services.features.calendar.agenda import Agenda, Span

if TYPE_CHECKING:
    from gofer.services.features.calendar.ics.items import IcsFile

KIND = "ics"
FRESH = timedelta(minutes=5)


@dataclass
class Subscriptions:
    vault: Vault
    _cache: dict[tuple[str, ZoneInfo], tuple[datetime, "IcsFile"]] = field(default_factory=dict)

    async def add(self, store: Store, name: str, url: str) -> tuple[Row, "IcsFile"]:
        """`url` must be the person's own word, since the owner's may be a private address."""
        url = re.sub(r"(?i)^webcals?://", "https://", url.strip())
        reading = await _read(store, url, await store.read(preferences.timezone), store.db.clock())

        def keep(tx: Tx) -> Row:
            row = connections.keep(tx, KIND, name)
            self.vault.put(tx, connections.secret_name(row.id), url)
            return row

        return await store.write(keep), reading

    async def agenda(self, store: Store, row: Row, span: Span) -> Agenda:
        from gofer.services.features.calendar import occurrences

        if not (url := await store.read(self.vault.get, connections.secret_name(row.id))):
            raise GoferError("connection_expired", "Its address is lost.", fix="Subscribe again.")
        now, key = store.db.clock(), (f"{store.owner} {url}", span.tz)
        self._cache = {k: kept for k, kept in self._cache.items() if abs(now - kept[0]) < FRESH}
        kept = self._cache.get(key) or (now, await _read(store, url, span.tz, now))
        self._cache[key] = kept
        return await asyncio.to_thread(occurrences.within, kept[1], span, row.name)


async def _read(store: Store, url: str, tz: ZoneInfo, now: datetime) -> "IcsFile":
    from gofer.services.features.calendar.ics import components, items

    answer = await outbound.fetch(
        url, named=[url] * (store.owner == OWNER), max_bytes=components.MAX_BYTES
    )
    if answer.status != 200:
        message = f"The calendar's server answered with status {answer.status}."
        raise GoferError("unreachable", message, fix="Check that its address is still right.")
    return await asyncio.to_thread(items.read, answer.body, "What is at that address", tz, now)
