"""Finds the web addresses in a text, or in the arguments of a call."""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

_PLAIN = r"""[^\s<>"`|\\()\[\]“”‘’«»、。，（）]"""
# Brackets are part of an address only in pairs.
_REST = rf"(?:{_PLAIN}++|\({_PLAIN}*+\)|\[{_PLAIN}*+\])++"
_LINK = re.compile(rf"https?://{_REST}", re.IGNORECASE)
_ANY = re.compile(
    r"""(?<![\w+.-])[a-z][a-z0-9+.-]*+://\S++
    | (?<![\w+.-])(?:https?|ftp|wss?):\S++
    | (?<![\w:/\\])[/\\]{2}[\w-]++\.[\w-]\S*+
    | (?<![\w@/\\.-])(?P<host>[\w-]++(?:\.[\w-]++)++)(?![\w@])
      (?P<rest>\.?(?::\d++)?(?:[/?\#\\]\S++)?)""",
    re.IGNORECASE | re.VERBOSE,
)
_PUNCTUATION = ".,;:!?'*"
_CLOSING = _PUNCTUATION + ')]}>"”’`'
_PLACE = re.compile(r"(ur[li]|href|link|host(name)?|domain|site|endpoint)s?$", re.IGNORECASE)
_SELECTOR = re.compile(r"fields?|select|expand|include|sort|order|path|file", re.IGNORECASE)


def links_in(text: str) -> list[str]:
    """Returns the whole http and https addresses, which a page would make into links."""
    return list(dict.fromkeys(found.rstrip(_PUNCTUATION) for found in _LINK.findall(text)))


def spans(text: str, *, dotted_names: bool = True) -> Iterator[tuple[int, int]]:
    """Yields the position of anything that a program might take for an address.

    It needs no scheme. `report.pdf` and `ana@example.com` do not count. `a.b.com` does, since
    looking it up reveals `a` to the owner of `b.com`. Turn `dotted_names` off where such names mean
    something else.
    """
    for found in _ANY.finditer(text):
        end = found.start() + len(found[0].rstrip(_CLOSING))
        if host := found["host"]:
            *labels, last = host.split(".")
            has_path = end > found.end("host") + 1
            is_name = last.isalpha() and len(last) > 1
            is_number = len(labels) == 3 and host.replace(".", "").isdecimal()
            if has_path and not (is_name or is_number or last.startswith("xn--")):
                continue
            if not has_path and not (is_name and len(labels) > 1 and dotted_names):
                continue
        whole = _LINK.match(text, found.start())
        is_bracketed = whole and end < whole.end() and whole[0].endswith((")", "]"))
        yield found.start(), whole.end() if whole and is_bracketed else end


def addresses_in(value: Any, name: str = "") -> Iterator[str]:
    """Yields the addresses in an argument, at any depth.

    If a text disguises an address, the whole text is yielded.
    """
    if isinstance(value, dict):
        for key, item in value.items():
            yield from addresses_in(key, "field")
            yield from addresses_in(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from addresses_in(item, name)
    elif isinstance(value, str):
        dotted_names = not _SELECTOR.search(name)
        found = [value[start:end] for start, end in spans(value, dotted_names=dotted_names)]
        revealed = list(spans(_revealed(value), dotted_names=dotted_names))
        if (_PLACE.search(name) and re.search(r"\w[.。:]\w", value)) or len(revealed) > len(found):
            yield value.strip()
        else:
            yield from found


def _revealed(text: str) -> str:
    """Decodes a text as a lenient service would, and removes what a URL parser drops."""
    decoded = unicodedata.normalize("NFKC", html.unescape(unquote(unquote(text))))
    shown = "".join(c for c in decoded if unicodedata.category(c) != "Cf")
    return re.sub(r"(?<=[:/.])[\t\r\n]+(?=/)|(?<=\w)[\t\r\n]+(?=[:/.]\S)", "", shown)
