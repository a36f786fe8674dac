"""Hands a notification for an apprise URL to the program that sends it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from gofer.services.base.storage import OWNER, Store
from gofer.services.features.notifications import worker
from gofer.services.features.notifications.channel import Notification

KIND = "apprise"
PROGRAM = Path(__file__).with_name("send.py")


@dataclass(frozen=True)
class AppriseChannel:
    private_origins: Collection[str]  # The only private addresses that a member's URL may have.

    async def send(self, store: Store, target: str, notification: Notification) -> None:
        body = f"{notification.body}\n{notification.link}"
        job = {"url": target, "title": notification.title, "body": body}
        await worker.send_with(PROGRAM, job, None if store.owner == OWNER else self.private_origins)
