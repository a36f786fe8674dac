"""Makes an operation's name usable in a script, and guesses its effect from that name."""

import re
import unicodedata
from collections.abc import Container
from itertools import count, pairwise

from gofer.services.core.toolbox.tool import Effect

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_READS = """analyze browse calculate can check count describe download export fetch find get has
    history info is list lookup query read retrieve search show stats status view"""
_CHANGES = """abort accept activate add approve assign cancel clear close confirm create deactivate
    decline disable disconnect dismiss drop enable execute expire finish flush follow insert
    invalidate join kick kill leave login mark modify move pause pay publish put reboot regenerate
    register reject rename reopen replace resend reset restart restore resume rotate save send set
    shutdown signin signup start stop submit subscribe suspend terminate toggle truncate unarchive
    unassign unban unblock unfollow unlink unlock unpublish unregister unshare update upsert void
    withdraw write"""
# These words mean a change, unless the name also has a word that reads, as `transfer.list` has.
_ALSO_NOUNS = """archive ban block grant install invite lock merge refund run share transfer trash
    trigger upload"""
# These words mean a change wherever they stand in a name.
_NEVER_NOUNS = "delete destroy erase logout purge remove revoke signout uninstall unsubscribe wipe"
READS, CHANGES, ALSO_NOUNS, NEVER_NOUNS = (
    frozenset(words.split()) for words in (_READS, _CHANGES, _ALSO_NOUNS, _NEVER_NOUNS)
)
# These words mean a change only at the end of a name: `views.open` is one, and `openIssues` is not.
_ENDINGS = re.compile(
    r"\b(\w+ (open|push|connect)|(oauth|o auth) .*(access|token|callback)"
    r"|(generate|refresh) .*token|permissions .*request|step (completed|failed))$"
)


def identifier(text: str) -> str:
    """Makes a JavaScript identifier: `emails/send` gives `emailsSend`. A valid one is unchanged."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    first, *rest = re.findall(r"[A-Za-z0-9_$]+", plain) or ["unnamed"]
    name = first + "".join(part[0].upper() + part[1:] for part in rest)
    # JavaScript looks up `then` and `toJSON` when `tools.x` is awaited or printed.
    return f"_{name}" if name[0].isdigit() or name in ("then", "toJSON") else name[:120]


def unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}{number if number > 1 else ''}" for number in count(1))
    return next(one for one in numbered if one not in taken)


def effect_of_read(name: str, *others: str) -> Effect:
    """Guesses the effect of a GET. It reads, unless one of its names says that it makes a change.

    If the first name says that it reads, another name overrules it only by being a plain verb.
    """
    first, rest = _words(name), [_words(other) for other in others]
    if READS.intersection(first):
        rest = [
            words
            for words in rest
            if NEVER_NOUNS.intersection(words) or (len(words) == 1 and words[0] in CHANGES)
        ]
    return "send" if any(map(_changes, [first, *rest])) else "read"


def effect_of_query(name: str) -> Effect:
    """Guesses the effect of a GraphQL query, whose last word is usually a noun: `workflowRun`."""
    words = _words(name)
    is_noun = bool(words) and words[-1] in ALSO_NOUNS
    return "send" if _changes(words[:-1] if is_noun else words) else "read"


def _words(name: str) -> list[str]:
    spaced = " ".join(_WORD.findall(name)).lower()
    return re.sub(r"\b(log|sign) (in|out|up)\b", r"\1\2", spaced).split()


def _changes(words: list[str]) -> bool:
    joined = {b for a, b in pairwise(words) if a in ("and", "or")}
    if joined & (CHANGES | ALSO_NOUNS) or NEVER_NOUNS.intersection(words):
        return True
    # The first verb decides: `markRead` changes something, and `getResetPolicy` does not.
    if verb := next((word for word in words if word in READS or word in CHANGES), None):
        return verb in CHANGES
    return bool(ALSO_NOUNS.intersection(words) or _ENDINGS.search(" ".join(words)))
