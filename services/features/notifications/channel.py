"""What a channel must do. A feature lists its channels by kind in `channels`."""

from dataclasses import dataclass
from typing import Any, Protocol

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store


@dataclass(frozen=True)
class Notification:
    title: str
    body: str  # Web addresses that a model made up have been taken out of it.
    link: str | None  # The place on Gofer's page that it is about.
    tag: str  # It is the same if a notification is repeated, so that a device can show only one.


class TargetGone(GoferError):
    """The target will never take a notification again, so the delivery is not retried."""


class Channel(Protocol):
    async def send(self, store: Store, target: Any, notification: Notification) -> None:
        """Makes one attempt. `target` is the JSON that was given to `Courier.add`.

        A failure is a `GoferError`, whose text the person sees and which never quotes the target.
        `Courier` retries, waits out quiet hours, and tells the person of a channel that fails.
        """
