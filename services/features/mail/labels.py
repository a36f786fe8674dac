"""Compares and checks label names, in the same way for every provider."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from gofer.services.base.errors import GoferError

SYSTEM = ("INBOX", "UNREAD", "STARRED", "SENT", "DRAFT", "SPAM", "TRASH")
HIDDEN = frozenset({"DRAFT", "SPAM", "TRASH"})
_ALIASES = {"DRAFTS": "DRAFT", "BIN": "TRASH", "JUNK": "SPAM"}


def label_key(name: str) -> str:
    """A key that is equal for all spellings of one label, such as "Tax 2026" and "tax-2026"."""
    upper = name.strip().upper()
    if (system := _ALIASES.get(upper, upper)) in SYSTEM:
        return system
    return re.sub(r"[\s/]+", "-", folded(name))


def changeable(names: Iterable[str]) -> dict[str, str]:
    """The names by their keys. Raises for a label that cannot be added or removed."""
    keyed = {label_key(name): " ".join(name.split()) for name in names}
    for key, name in keyed.items():
        if not key or key in HIDDEN or key == "SENT":
            message = f'The label "{name}" cannot be added or removed, so nothing was changed.'
            raise GoferError("unsupported_label", message, fix="To archive, remove INBOX.")
    return {key: key if key in SYSTEM else name for key, name in keyed.items()}


def difference(
    labels: Sequence[str], add: dict[str, str], remove: dict[str, str]
) -> tuple[list[str], list[str]]:
    """What a message with `labels` would really gain and lose."""
    held = {label_key(name): name for name in labels}
    gained = [name for key, name in add.items() if key not in held]
    return gained, [name for key, name in held.items() if key in remove and key not in add]


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
