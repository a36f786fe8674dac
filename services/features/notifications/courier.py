"""The person's channels, and one attempt to deliver on one."""

import base64
import json
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from gofer.services.base import subprocesses
from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.logs import log
from gofer.services.base.outbound.addresses import numbers_of
from gofer.services.base.storage import OWNER, Row, Store, Tx, tables
from gofer.services.base.storage.tables import channels, deliveries
from gofer.services.base.vault import Vault
from gofer.services.core.chat import addresses, conversation, outbox

SENDER = Path(__file__).with_name("send.py")  # its libraries would add 50 MB to the server
SECONDS = 45
RETRY_MINUTES = (1, 5, 30, 120)
TITLES = {"reminder": "Reminder", "mail_alert": "New mail", "card": "Waiting for your approval"}


class ChannelView(JsonShape):
    id: int
    kind: str
    name: str
    problem: str | None


@dataclass
class Courier:
    vault: Vault
    address: str | None  # where links lead
    private_origins: Collection[str] = ()  # the only ones at which a member's targets may be

    def push_key(self, tx: Tx) -> str:
        """The public half of the key that browsers subscribe to."""
        point = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        private = ec.derive_private_key(int.from_bytes(self._push_secret(tx)), ec.SECP256R1())
        return _base64(private.public_key().public_bytes(*point))

    async def add(
        self, store: Store, kind: str, name: str, target: Any, device: str | None = None
    ) -> None:
        """Sends a first notification, and keeps the channel only if that works.

        The channel of a `device` ends with that sign-in.
        """
        hello = {"title": "Gofer", "body": "Notifications will come here.", "link": self.address}
        await self._send(store, kind, target, {**hello, "tag": "hello"})

        def keep(tx: Tx) -> None:
            if device and not tx.first(tables.tokens, id=device):
                raise GoferError("unauthorized", "This device has been signed out.")
            for old in tx.all(channels, kind=kind):
                if self._target(tx, old.id) == target:
                    remove(tx, old.id)
            row = tx.insert(channels, kind=kind, name=name, token_id=device)
            self.vault.put(tx, f"channel:{row.id}", json.dumps(target))
            tx.emit("changed", what="notifications")

        await store.write(keep)

    def adopt(self, tx: Tx, endpoint: str, device: str | None) -> bool:
        """Ties the subscription with this address to a sign-in, if it is this person's."""
        for row in tx.all(channels, kind="push"):
            if (self._target(tx, row.id) or {}).get("endpoint") == endpoint:
                tx.update(channels, {"token_id": device}, id=row.id)
                return True
        return False

    async def deliver(self, store: Store, delivery_id: int) -> None:
        """At least once: a crash between sending and recording repeats a notification."""
        looking = store.db.live.looking_until.get(store.owner, 0) > time.monotonic()
        if not (job := await store.write(self._prepare, delivery_id, looking)):
            return
        try:
            await self._send(store, *job)
        except GoferError as error:
            await store.write(self._failed, delivery_id, error.plain)
        else:
            await store.insist(_close, delivery_id, "sent", None)  # or it would go again

    def _prepare(self, tx: Tx, delivery_id: int, looking: bool) -> tuple[str, Any, Any] | None:
        if not (row := tx.first(deliveries, id=delivery_id, status="waiting")):
            return None
        entry = tx.first(tables.log, id=row.entry_id)
        if not entry or outbox.is_needless(tx, entry, row.channel_id):
            tx.delete(deliveries, id=row.id)
            return None
        wanted = tx.now
        if looking and entry.tag != "reminder":
            wanted = max(wanted, entry.created_at + outbox.CONFIRM_WITHIN)
        if (later := outbox.may_go_at(tx, entry, wanted)) > tx.now:
            tx.update(deliveries, {"due_at": later}, id=row.id)
            return None
        place = "#/approvals" if entry.tag == "card" else f"#/?message={entry.id}"
        text = entry.text.partition("\n")[0] if entry.tag == "card" else entry.text
        text = addresses.without_made_up(tx, text[:5000])
        note = {"title": TITLES.get(entry.tag, "Gofer"), "body": text[:500], "tag": str(entry.id)}
        kind = tx.one(channels, id=row.channel_id).kind
        return kind, self._target(tx, row.channel_id), {**note, "link": f"{self.address}/{place}"}

    async def _send(self, store: Store, kind: str, target: Any, note: dict[str, Any]) -> None:
        job: dict[str, Any] = {"kind": kind, "target": target, "note": note}
        if store.owner != OWNER:
            job["private"] = await numbers_of(self.private_origins)
        if kind == "push":
            job["key"] = _base64(await store.write(self._push_secret))
        try:
            await subprocesses.run(SENDER, json.dumps(job).encode(), SECONDS)
        except GoferError as error:
            raise GoferError("not_delivered", f"It was not delivered: {error}.") from None

    def _failed(self, tx: Tx, delivery_id: int, cause: str) -> None:
        if not (row := tx.first(deliveries, id=delivery_id)):
            return
        if row.attempts < len(RETRY_MINUTES) and "unsubscribed" not in cause:
            again = tx.now + timedelta(minutes=RETRY_MINUTES[row.attempts])
            tx.update(
                deliveries,
                {"attempts": row.attempts + 1, "error": cause, "due_at": again},
                id=row.id,
            )
            tx.emit("changed", what="notifications")
            return
        known = tx.first(deliveries, channel_id=row.channel_id, status="failed")
        _close(tx, row.id, "failed", cause)
        if not known:  # not through `show`, which would try to notify of this too
            text = (
                f"Notifications to {tx.one(channels, id=row.channel_id).name} are failing. {cause}"
            )
            conversation.refresh(tx, log.append(tx, None, "note", text, warning=True))

    def _target(self, tx: Tx, channel_id: int) -> Any:
        return json.loads(self.vault.get(tx, f"channel:{channel_id}") or "null")

    def _push_secret(self, tx: Tx) -> bytes:
        if not (secret := self.vault.get(tx, "push-key")):
            number = ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value
            self.vault.put(tx, "push-key", secret := number.to_bytes(32).hex())
        return bytes.fromhex(secret)


def remove(tx: Tx, channel_id: int) -> None:
    tx.delete(channels, id=channel_id)
    tx.delete(deliveries, channel_id=channel_id)
    tx.delete(tables.secrets, name=f"channel:{channel_id}")
    tx.emit("changed", what="notifications")


def listed(tx: Tx) -> list[ChannelView]:
    def view(channel: Row) -> ChannelView:
        troubled = deliveries.c.error.is_not(None)
        last = tx.first(deliveries, troubled, channel_id=channel.id, order=deliveries.c.id.desc())
        retrying = " Gofer will try again." if last and last.due_at else ""
        problem = f"{last.error}{retrying}" if last else None
        return {"id": channel.id, "kind": channel.kind, "name": channel.name, "problem": problem}

    return list(map(view, tx.all(channels, order=channels.c.id)))


def _close(tx: Tx, delivery_id: int, status: str, error: str | None) -> None:
    for row in tx.update(
        deliveries, {"status": status, "error": error, "due_at": None}, id=delivery_id
    ):
        older = (deliveries.c.id != row.id) & (deliveries.c.status != "waiting")
        tx.delete(deliveries, older, channel_id=row.channel_id)  # only the last outcome is kept
    tx.emit("changed", what="notifications")


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
