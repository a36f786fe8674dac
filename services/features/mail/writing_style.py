"""Learns how the person writes from their sent mail, with no model call."""

import asyncio
from collections import Counter
from email.message import EmailMessage
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.logs import xml
from gofer.services.base.storage.tables import Connection
from gofer.services.features.mail import bodies, signatures
from gofer.services.features.mail.identity import MAX_ADDRESSES, Identity, learned
from gofer.services.features.mail.mailbox import Contact, Mailbox, StoredMessage
from gofer.services.features.mail.mime import automatic, headers, mail_text
from gofer.services.features.mail.mime.addresses import canonical, is_valid

RECENT = 15
SAMPLES = 2
SAMPLE_CHARS = 300


async def learn(mailbox: Mailbox, account: Connection) -> dict[str, Any]:
    page = await mailbox.search("in:sent", RECENT)
    sent = [stored.mime for stored in page.messages]
    older = []
    if page.next_page:  # An alias may be used too seldom to be among the newest.
        older = (await mailbox.search(f'in:sent -from:"{account.name}"', RECENT)).messages
    authors = _authors([*sent, *(stored.mime for stored in older)], canonical(account.name))
    names = Counter(person.name for person in authors if person.name and "@" not in person.name)
    aliases = [*(canonical(p.address) for p in authors), *learned(account).get("aliases", [])]
    own = [m for m in page.messages if set(headers.people(m.mime, "From")) <= set(authors)]
    texts = list(filter(None, await asyncio.gather(*(_own_words(one) for one in own))))
    signature = signatures.shared_by(texts)
    samples = [text.removesuffix(signature).strip()[:SAMPLE_CHARS] for text in texts]
    others = [alias for alias in dict.fromkeys(aliases) if alias != canonical(account.name)]
    return {
        "name": next((name[:200] for name, _ in names.most_common()), ""),
        "aliases": others[:MAX_ADDRESSES],
        "signature": signature,
        "samples": [sample for sample in samples if len(sample) > 20][:SAMPLES],
    }


def for_prompt(me: Identity) -> list[str]:
    """An element for each mailbox, and one for the person's other addresses."""
    others = me.other_addresses()
    listed = [xml.element("their_other_addresses", ", ".join(others))] if others else []
    return [*(_mailbox_element(me, account) for account in me.accounts), *listed]


def _mailbox_element(me: Identity, account: Connection) -> str:
    signature = [xml.element("signature", text)] if (text := me.signature(account)) else []
    samples = [xml.element("writes_like", one) for one in learned(account).get("samples", [])]
    attributes = {"address": account.name, "name": me.name(account) or None}
    return "".join([xml.opening_tag("mailbox", attributes), *signature, *samples, "</mailbox>"])


async def _own_words(stored: StoredMessage) -> str:
    """Leaves out what others wrote, which must not reach every prompt."""
    if automatic.is_automatic_reply(stored.mime):
        return ""
    try:
        return await bodies.in_worker(mail_text.own_words, stored.mime)
    except GoferError:
        return ""


def _authors(sent: list[EmailMessage], address: str) -> list[Contact]:
    """The person, as each mail names them.

    Sent also holds others' mail that they redirected, and mail sent on someone else's behalf.
    """
    mails = [
        (person, headers.people(mime, "Sender"))
        for mime in sent
        for person in headers.people(mime, "From")[:1]
        if is_valid(person.address) and not headers.text(mime, "Resent-From")
    ]
    names = {person.name for person, _ in mails if canonical(person.address) == address} - {""}
    return [
        person
        for person, agents in mails
        if canonical(person.address) in (address, *(canonical(one.address) for one in agents))
        or not agents
        or person.name in names
    ]
