"""What an operation is called in a script, and what its name gives away."""

import re
import unicodedata
from itertools import pairwise

from services.toolbox.tool import Effect

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_READS = "get list search find fetch read retrieve query describe show view lookup count check"
_CHANGES = """abort accept activate add approve archive assign ban block cancel clear close confirm
    create deactivate decline delete destroy disable disconnect dismiss drop enable erase execute
    expire flush follow grant insert install invalidate invite join kick kill leave lock logout
    mark merge modify move pause pay publish purge put reboot refund regenerate register reject
    remove rename reopen replace resend reset restart restore resume revoke rotate run save send
    set share shutdown signout start stop submit subscribe suspend terminate toggle transfer trash
    trigger truncate unarchive unassign unban unblock unfollow uninstall unlink unlock unpublish
    unregister unshare unsubscribe update upload upsert void wipe withdraw write"""
# These change something wherever they stand in a name, as in `getAndDelete`.
_NEVER_NOUNS = "delete destroy erase logout purge remove revoke uninstall unsubscribe wipe"
READS, CHANGES, NEVER_NOUNS = (frozenset(s.split()) for s in (_READS, _CHANGES, _NEVER_NOUNS))


def identifier(text: str) -> str:
    """A name that is one already stays as it is. Otherwise `emails/send` gives `emailsSend`."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    first, *rest = re.findall(r"[A-Za-z0-9_$]+", plain) or ["unnamed"]
    name = first + "".join(part[0].upper() + part[1:] for part in rest)
    # Awaiting or printing `tools.x` looks these two up.
    return f"_{name}" if name[0].isdigit() or name in ("then", "toJSON") else name[:120]


def effect_of_read(*names: str) -> Effect:
    """For a GET or a query, which reads unless one of its names says that it changes something."""
    return "send" if any(map(_changes, names)) else "read"


def _changes(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    words += [a + b for a, b in pairwise(words) if b == "out"]
    joined = any(a in ("and", "or") and b in CHANGES for a, b in pairwise(words))
    if joined or NEVER_NOUNS.intersection(words):
        return True
    # After a verb that reads, as in `getRun` or `transfer.list`, the rest are nouns.
    return bool(CHANGES.intersection(words)) and not READS.intersection(words)
