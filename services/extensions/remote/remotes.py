"""Mounts other Gofers, refreshes their tools, and polls the calls that wait at them."""

import asyncio
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import OWNER, Database, Store, Tx, tables
from gofer.services.base.storage.tables import RemoteWait
from gofer.services.base.vault import Vault
from gofer.services.extensions.remote import mounts, waits
from gofer.services.extensions.remote.peer import REFUSED, SLOW_SECONDS, Peer
from gofer.services.extensions.remote.wire import CallProgress, ListedSource, Listing, Offer
from gofer.services.extensions.sources import records

logger = logging.getLogger(__name__)
STALE = timedelta(minutes=5)
POLL_SECONDS = 2


@dataclass(frozen=True)
class Remotes:
    vault: Vault
    private_origins: list[str]
    reserved: Callable[[], set[str]]  # This returns the names of the built-in tools.
    _polls: dict[tuple[str, str], asyncio.Task[None]] = field(default_factory=dict, init=False)

    async def add(self, store: Store, name: str, url: str, token: str) -> None:
        """Mounts a Gofer, if it answers. Repeating a name and address replaces the token."""
        url, token = _address(url), token.strip()
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", name):
            fix = "Use up to 40 letters, digits, _ and -, beginning with a letter."
            raise GoferError("invalid_arguments", f"{name[:60]!r} cannot name a Gofer.", fix=fix)
        # Only an app's token is accepted because, unlike an owner's, it cannot approve.
        if not re.fullmatch(r"gofer_[\w-]+", token, re.ASCII):
            fix = "Make one on its Tools page, under Other apps."
            raise GoferError("invalid_arguments", "That is not a Gofer's token for apps.", fix=fix)

        def keep(tx: Tx) -> None:
            if (known := mounts.listed(tx).get(name)) and known["url"] != url:
                raise GoferError("conflict", f"Another Gofer is mounted as {name} already.")
            mounts.put(tx, name, {"url": url, "checked_at": tx.now.isoformat(), "problem": None})
            self.vault.put(tx, f"remote:{name}", token)

        await self._copy_sources(store, Peer(name, url, self._named(store.owner, url), token), keep)

    async def refresh(self, store: Store, name: str) -> None:
        """Copies a mounted Gofer's tools again. If that fails, the old ones stay."""
        try:
            await self._copy_sources(store, await store.read(self.peer, name))
        except GoferError as error:
            await store.write(mounts.record_check, name, error.plain)
            raise

    async def remove(self, store: Store, name: str) -> None:
        def forget(tx: Tx) -> None:
            mounts.find(tx, name)
            left = waits.listed(tx, name)
            if any(wait.run_id and not waits.is_abandoned(tx, wait) for wait in left):
                fix = "Decide there, or stop the job, first."
                raise GoferError("conflict", f"A job is waiting for {name}.", fix=fix)
            tx.delete(tables.remote_waits, remote=name)
            mounts.remove(tx, name)
            self.vault.put(tx, f"remote:{name}", None)

        peer, waiting = await store.read(lambda tx: (self.peer(tx, name), waits.listed(tx, name)))
        await store.write(forget)
        with suppress(GoferError):
            for wait in waiting:
                await peer.ask(CallProgress, "DELETE", f"calls/{wait.call_id}")

    def peer(self, tx: Tx, name: str) -> Peer:
        url, token = mounts.find(tx, name)["url"], self.vault.get(tx, f"remote:{name}")
        return Peer(name, url, self._named(tx.owner, url), token or "lost")

    async def poll_all(self, db: Database) -> None:
        """Checks on each mount that an earlier round is not still checking on."""
        async with asyncio.TaskGroup() as group:
            for store in map(db.of, await db.owners(tables.memberships)):
                for name in await store.read(mounts.listed):
                    task = self._polls.get(key := (store.owner, name))
                    if not task or task.done():
                        self._polls[key] = group.create_task(self._poll_mount(store, name))

    async def _poll_mount(self, store: Store, name: str) -> None:
        try:
            for wait in await store.read(waits.listed, name):
                with suppress(GoferError):
                    await self._poll(store, name, wait)
            checked = (await store.read(mounts.find, name))["checked_at"]
            if abs(store.db.clock() - datetime.fromisoformat(checked)) > STALE:
                await self.refresh(store, name)
        except GoferError:
            pass  # The error is shown beside the mount, which is refreshed again once it is stale.
        except Exception:
            logger.exception("Keeping up with %s failed", name)
            await asyncio.sleep(STALE.total_seconds())

    async def _poll(self, store: Store, name: str, wait: RemoteWait) -> None:
        peer = await store.read(self.peer, name)
        method = "DELETE" if await store.read(waits.is_abandoned, wait) else "GET"
        try:
            if (await peer.ask(CallProgress, method, f"calls/{wait.call_id}")).is_pending:
                return
        except GoferError as error:
            if error.code != REFUSED:
                raise
        await store.write(waits.end, wait)

    async def _copy_sources(
        self, store: Store, peer: Peer, first: Callable[[Tx], None] | None = None
    ) -> None:
        listing, taken = await peer.ask(Listing, "GET", "sources"), self.reserved()
        taken = {*taken, *records.OWN, "then", "toJSON"}
        wanted: dict[str, ListedSource] = {
            s.name: s for s in listing.sources if s.name not in taken
        }
        had, fetched = await store.read(mounts.copies, peer.name), {}
        for name, listed in wanted.items():
            if not any(mounts.is_current(row, listed) for row in had):
                offer = await peer.ask(Offer, "GET", f"sources/{name}", seconds=SLOW_SECONDS)
                fetched[name] = await asyncio.to_thread(mounts.copy_of, name, offer, peer.url)

        def keep(tx: Tx) -> None:
            if first:
                first(tx)
            mounts.replace(tx, peer.name, list(wanted.values()), fetched)

        await store.write(keep)

    def _named(self, person: str, url: str) -> list[str]:
        """Lists the URLs that may be private.

        Only the owner can mount a Gofer at another such one.
        """
        return [url] * (person == OWNER) + self.private_origins


def _address(text: str) -> str:
    url = outbound.parsed(text.strip())
    if url.userinfo or url.query:
        raise GoferError("bad_url", "Give the Gofer's plain address, with no password or token.")
    return str(url.copy_with(fragment=None)).rstrip("/")
