"""Shows a model the pictures that were attached. They are added to each request, never stored."""

import asyncio
import base64
from collections.abc import Sequence
from typing import Any

from gofer.services.base.model.reply import Message
from gofer.services.base.storage import Store, Tx
from gofer.services.features.files import attachments, blobs, pictures

MAX_PICTURES = 8
UNSEEN = (
    "The attached pictures cannot be shown to you, since this model takes none. "
    "If they matter, say so: the owner can set GOFER_VISION_MODEL."
)


async def parts(store: Store, attached: Sequence[str]) -> list[dict[str, Any]]:
    def read(tx: Tx) -> list[tuple[str, bytes]]:
        rows = [r for r in attachments.existing(tx, attached) if r.type.startswith("image/")]
        return [(row.name, blobs.read(tx, row.hash)) for row in rows[:MAX_PICTURES]]

    found: list[dict[str, Any]] = []
    for name, data in await store.read(read) if attached else []:
        jpeg = await asyncio.to_thread(pictures.as_jpeg, data)
        said = "" if jpeg else " cannot be shown: only JPEG, PNG, GIF and WebP can"
        found.append({"type": "text", "text": f"The attached picture {name!r}{said}"})
        if jpeg:
            url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
            found.append({"type": "image_url", "image_url": {"url": url}})
    return found


def added(request: dict[str, Any], content: Any) -> dict[str, Any]:
    """Adds a message after the opening ones, so that each call begins alike and is cached."""
    messages: list[Message] = request["messages"]
    at = next((n for n, m in enumerate(messages) if m["role"] == "assistant"), len(messages))
    return request | {
        "messages": [*messages[:at], {"role": "user", "content": content}, *messages[at:]]
    }
