"""Exports triggers as an .ics file, and as a feed whose secret address is its only credential."""

import asyncio
import hmac
import secrets

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Database, Store, Tx
from gofer.services.base.vault import Vault
from gofer.services.features.triggers import records

FEED_SECRET = "calendar-feed"


async def export(store: Store, *, paused_too: bool = True) -> bytes:
    from gofer.services.features.calendar.ics import writer

    rows = await store.read(records.listed, False)
    shown = [row for row in rows if paused_too or row.status == "active"]
    return await asyncio.to_thread(writer.calendar_of, shown, store.db.clock())


def feed_key(tx: Tx, vault: Vault) -> str | None:
    secret = vault.get(tx, FEED_SECRET)
    return secret and f"{tx.owner}.{secret}"


def set_feed(tx: Tx, vault: Vault, *, on: bool) -> None:
    """Turns the feed on at a new address, or off. Any earlier address stops working."""
    vault.put(tx, FEED_SECRET, secrets.token_urlsafe() if on else None)


async def feed(db: Database, vault: Vault, key: str) -> bytes:
    store = db.of(key.rpartition(".")[0])
    right = await store.read(feed_key, vault)
    if not right or not hmac.compare_digest(key.encode(errors="replace"), right.encode()):
        raise GoferError("not_found", "There is no such calendar. Its address may have been reset.")
    return await export(store, paused_too=False)
