"""Shows a model the pictures that were attached. They are added to each request, never stored."""

from collections.abc import Sequence
from typing import Any

from gofer.services.base.documents import pictures, worker
from gofer.services.base.errors import GoferError
from gofer.services.base.model.reply import Message
from gofer.services.base.model.requests import picture_part
from gofer.services.base.storage import Store, Tx
from gofer.services.features.files import attachments, blobs

MAX_PICTURES = 8
UNSEEN = (
    "The attached pictures cannot be shown to you, since this model takes none. "
    "If they matter, say so: the owner can choose a model for pictures in Settings."
)


async def parts(store: Store, attached: Sequence[str]) -> list[dict[str, Any]]:
    def read(tx: Tx) -> list[tuple[str, bytes]]:
        rows = [r for r in attachments.existing(tx, attached) if r.type.startswith("image/")]
        return [(row.name, blobs.read(tx, row.hash)) for row in rows[:MAX_PICTURES]]

    found: list[dict[str, Any]] = []
    for name, data in await store.read(read) if attached else []:
        try:
            jpeg = await worker.run(name, pictures.as_jpeg, name, data)
        except GoferError as error:
            found.append({"type": "text", "text": f"An attached picture cannot be shown. {error}"})
        else:
            found.append({"type": "text", "text": f"The attached picture {name!r}"})
            found.append(picture_part(jpeg))
    return found


def added(request: dict[str, Any], content: Any) -> dict[str, Any]:
    """Adds a message after the opening ones, so that each call begins alike and is cached."""
    messages: list[Message] = request["messages"]
    at = next((n for n, m in enumerate(messages) if m["role"] == "assistant"), len(messages))
    return request | {
        "messages": [*messages[:at], {"role": "user", "content": content}, *messages[at:]]
    }
