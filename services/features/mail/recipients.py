"""Finds the recipients of a draft who are new to the person, for its card to point out."""

import asyncio
from collections.abc import Collection
from email.message import EmailMessage

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.mailbox import Mailbox
from gofer.services.features.mail.mime import composer, headers
from gofer.services.features.mail.mime.addresses import canonical, mailbox_key

MAX_CHECKED = 20


async def new_recipients(
    mailbox: Mailbox, draft: EmailMessage, own: Collection[str], answered: list[str] | None
) -> list[str]:
    """Those who are not the person, not the sender being answered, and get no mail in Sent.

    A Reply-To address can be new, since it is not where the mail seemed to come from. `answered`
    is None for a draft that another program wrote, whose parent is then looked up.
    """
    people = headers.people(draft, "To", "Cc", "Bcc")
    addresses = dict.fromkeys(person.address.lower() for person in people)
    if answered is None:
        parents = composer.message_ids(draft, "In-Reply-To")
        query = f'rfc822msgid:"{parents[-1].strip("<>")}"' if parents else None
        answered = (await _addresses_in(mailbox, query, "From"))[:1] if query else []
    known = set(map(canonical, answered))
    others = [a for a in addresses if mailbox_key(a) not in own and canonical(a) not in known]
    searches = (
        _addresses_in(mailbox, f'in:sent (to:"{address}" OR cc:"{address}")', "To", "Cc")
        for address in others[:MAX_CHECKED]
    )
    known.update(*await asyncio.gather(*searches))
    return [address for address in others if canonical(address) not in known]


async def _addresses_in(mailbox: Mailbox, query: str, *fields: str) -> list[str]:
    try:
        page = await mailbox.search(query, 3)
    except GoferError:
        return []  # A needless warning does less harm than a missing one.
    return [canonical(p.address) for m in page.messages for p in headers.people(m.mime, *fields)]
