"""Which web addresses no model made up. One that it did can carry private text to a stranger.

An address that the person typed or approved may be fetched. One that was quoted from a mail, a
page or a service may be shown as a link, but fetching it asks: a page's links can be an alphabet.
"""

import hashlib
import re
from collections.abc import Iterable
from datetime import timedelta

from services.storage import Tx
from services.storage.tables import addresses, log
from services.text import links

RECENT_MESSAGES = 200
QUOTED_FOR = timedelta(days=90)
LEFT_OUT = "[link]"


def unapproved(tx: Tx, found: Iterable[str]) -> list[str]:
    """Those that the person has neither typed nor approved."""
    return _unknown(tx, found, is_approved=True)


def links_of(tx: Tx, text: str) -> list[str]:
    """The addresses in a model's text that may be shown as links."""
    found = links.links_in(text)
    made_up = set(_unknown(tx, found))
    return [address for address in found if address not in made_up]


def without_made_up(tx: Tx, text: str) -> str:
    """For a notification, where another program would make links of them, or even load them."""
    spans = list(links.spans(text))
    made_up = set(_unknown(tx, (text[start:end] for start, end in spans)))
    for start, end in reversed(spans):
        if text[start:end] in made_up:
            text = text[:start] + LEFT_OUT + text[end:]
    return text


def keep(tx: Tx, found: Iterable[str], *, is_approved: bool = False) -> None:
    for name in set(map(_hash, found)):
        again = {"created_at": tx.now} | ({"is_approved": True} if is_approved else {})
        if not tx.update(addresses, again, hash=name):
            tx.insert(addresses, hash=name, is_approved=is_approved)
            tx.delete(addresses, addresses.c.created_at < tx.now - QUOTED_FOR, is_approved=False)


def _unknown(tx: Tx, found: Iterable[str], **which: bool) -> list[str]:
    unknown = [a for a in dict.fromkeys(found) if not tx.first(addresses, hash=_hash(a), **which)]
    if not unknown:
        return []
    newest = log.c.id.desc()
    said = tx.all(log, agent_id=None, tag="user_message", order=newest, limit=RECENT_MESSAGES)
    typed = "\n".join(entry.text for entry in said)
    return [address for address in unknown if not _stands_in(address, typed)]


def _stands_in(address: str, text: str) -> bool:
    """Whether this whole address, and not just its beginning or its end, stands in the text."""
    bare = re.sub(r"^https?://(www\.)?", "", address.strip()).removesuffix("/")
    if not bare or bare not in text:
        return False
    whole = rf"(?<![^\s(<\[\"'“])(https?://)?(www\.)?{re.escape(bare)}/?[.,;:!?)>\]\"'”]*(?!\S)"
    return re.search(whole, text) is not None


def _hash(address: str) -> str:
    return hashlib.sha256(address.strip().encode(errors="replace")).hexdigest()
