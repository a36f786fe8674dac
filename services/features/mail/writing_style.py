"""Learns how the person writes from their sent mail, with no model call."""

import re
from collections import Counter
from typing import Any

from gofer.services.base.logs import xml
from gofer.services.base.storage.tables import Connection
from gofer.services.base.text import visible
from gofer.services.features.mail.mailbox import Mailbox
from gofer.services.features.mail.mime import headers, parts, quotes

SAMPLES = 2
SAMPLE_CHARS = 300


async def learn(mailbox: Mailbox) -> dict[str, Any]:
    sent = [stored.mime for stored in (await mailbox.search("in:sent", 15)).messages]
    names = Counter(person.name for mime in sent for person in headers.people(mime, "From"))
    own = [quotes.fold(parts.body(mime, prefer="text/plain"), "") for mime in sent]
    # Cut off what others wrote, which must not reach every prompt.
    texts = [re.split(r"(?m)^(?:>|-{3,}|Begin forwarded|\[quoted)", t)[0].strip() for t in own]
    texts = [visible.characters(text) for text in texts if text]
    signature = _signature(texts)
    samples = [text.removesuffix(signature).strip()[:SAMPLE_CHARS] for text in texts]
    return {
        "name": next((name for name, _ in names.most_common() if name), ""),
        "signature": signature,
        "samples": [sample for sample in samples if len(sample) > 20][:SAMPLES],
    }


def for_prompt(account: Connection) -> str:
    voice = account.details.get("voice", {})
    signature = [xml.element("signature", voice["signature"])] if voice.get("signature") else []
    samples = [xml.element("writes_like", sample) for sample in voice.get("samples", [])]
    attributes = {"address": account.name, "name": voice.get("name") or None}
    return "".join([xml.opening_tag("mailbox", attributes), *signature, *samples, "</mailbox>"])


def _signature(texts: list[str]) -> str:
    """The longest ending that a good part of the mails share."""
    endings = Counter(
        "\n".join(lines[-count:]).strip()
        for lines in (text.split("\n") for text in texts)
        for count in range(1, min(len(lines), 9))
        if lines[-count].strip()
    )
    shared = [
        text for text, n in endings.items() if n >= max(2, len(texts) / 3) and len(text) < 400
    ]
    return max(shared, key=len, default="")
