"""Browsers' push subscriptions, and the key with which each person's notifications are signed."""

import base64
from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import OWNER, Store, Tx
from gofer.services.base.storage.tables import channels
from gofer.services.base.vault import Vault
from gofer.services.features.notifications import courier, worker
from gofer.services.features.notifications.channel import Notification, TargetGone
from gofer.services.features.notifications.web_push.send import UNSUBSCRIBED

KIND = "push"
PROGRAM = Path(__file__).with_name("send.py")


@dataclass(frozen=True)
class WebPushChannel:
    vault: Vault
    private_origins: Collection[str]  # The only private addresses that a member's target may have.

    async def send(self, store: Store, target: dict[str, Any], notification: Notification) -> None:
        key = _base64(await store.write(_private_key, self.vault))
        job = {"subscription": target, "notification": asdict(notification), "key": key}
        origins = None if store.owner == OWNER else self.private_origins
        try:
            await worker.send_with(PROGRAM, job, origins)
        except GoferError as error:
            if UNSUBSCRIBED in str(error):
                raise TargetGone(error.code, str(error)) from None
            raise


def public_key(tx: Tx, vault: Vault) -> str:
    """The key that a browser subscribes with. It is made on first use."""
    point = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    private = ec.derive_private_key(int.from_bytes(_private_key(tx, vault)), ec.SECP256R1())
    return _base64(private.public_key().public_bytes(*point))


def adopt(tx: Tx, vault: Vault, endpoint: str, device: str | None) -> bool:
    """Ties the subscription at `endpoint` to a sign-in. False if it is not this person's."""
    for row in tx.all(channels, kind=KIND):
        if (courier.target_of(tx, vault, row.id) or {}).get("endpoint") == endpoint:
            tx.update(channels, {"token_id": device}, id=row.id)
            return True
    return False


def _private_key(tx: Tx, vault: Vault) -> bytes:
    if not (secret := vault.get(tx, "push-key")):
        number = ec.generate_private_key(ec.SECP256R1()).private_numbers().private_value
        vault.put(tx, "push-key", secret := number.to_bytes(32).hex())
    return bytes.fromhex(secret)


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
