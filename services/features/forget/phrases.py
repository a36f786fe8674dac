"""Finds a phrase as whole words, however it is cased, spaced, accented or escaped."""

import html
import json
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from gofer.services.base.errors import GoferError

MIN_CHARS = 2
CONTEXT = 80  # The characters that are shown on each side of a match.
_ACCENTS = "[\u0300-\u036f]*"
_PLAIN = str.maketrans(
    "‘’ʼ“”‐‑–İ", "'''\"\"---i", "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
)
# Thai, Lao, Tibetan, Myanmar, Khmer, Chinese and Japanese put no spaces between words, and Korean
# none before a word's particles.
_UNSPACED = re.compile(
    "[\u0e00-\u11ff\u1780-\u17ff\u2e80-\u2fdf\u3005-\u3007\u3040-\u9fff\uf900-\ufaff"
    "\U00020000-\U000323af]"
)
# The vowel or the last consonant of a Korean syllable.
_SYLLABLE_END = re.compile("[\u1160-\u11ff]")
_ESCAPE = re.compile(r"(?:\\{1,8}u[0-9a-fA-F]{4})+|(?:%[0-9a-fA-F]{2})+|&#?\w{1,32};")


@dataclass(frozen=True)
class Match:
    before: str
    words: str
    after: str
    is_exact: bool  # It is False if the accents differ, which can make another word.


class Phrase:
    def __init__(self, words: str) -> None:
        self._text = " ".join(_folded(words).split())
        bare = re.sub(_ACCENTS, "", self._text)
        if len(bare) < MIN_CHARS and not _UNSPACED.search(bare):
            raise GoferError(
                "invalid_request", f"Give at least {MIN_CHARS} characters to look for."
            )
        letters = (r"\s+" if char == " " else re.escape(char) + _ACCENTS for char in bare)
        self._pattern = re.compile("".join(letters))
        self._is_address = bool(re.fullmatch(r"\S*\w[@.]\w\S*", bare))

    def is_in(self, text: str) -> bool:
        return any(any(self._found(_folded(reading))) for reading in _unescaped_forms(text))

    def find(self, text: str) -> Match | None:
        """The first exact match, or else the first match with other accents."""
        near = None
        for reading in _unescaped_forms(text):
            for found in self._found(_folded(reading)):
                if " ".join(found[0].split()) == self._text:
                    return _in_context(reading, found, is_exact=True)
                near = near or _in_context(reading, found, is_exact=False)
        return near

    def _found(self, text: str) -> Iterator[re.Match[str]]:
        place = 0
        while found := self._pattern.search(text, place):
            if self._stands_alone(text, *found.span()):
                yield found
            place = found.start() + 1

    def _stands_alone(self, text: str, start: int, end: int) -> bool:
        before, after = text[max(start - 2, 0) : start], text[end : end + 3]
        first, last = text[start], text[end - 1]
        if _joins(before[-1:], first) or _joins(last, after[:1]) or re.match(r"'t\b", after):
            return False  # "Don" is in "Don's", but not in "don't".
        if self._is_address:  # "tom@x.com" is in neither "big.tom@x.com" nor "tom@x.com.au".
            is_tail = "@" in self._text and re.fullmatch(r"\w[.+_-]", before)
            return not is_tail and not re.match(r"[.-]\w", after)
        is_fraction = first.isdigit() and re.fullmatch(r"\d\.", before)
        return not is_fraction and not (last.isdigit() and re.match(r"\.\d", after))


def _folded(text: str) -> str:
    """Folds case and accents one character at a time, so that a position can be traced back."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text.translate(_PLAIN)).casefold()


def _joins(left: str, right: str) -> bool:
    """Whether these two neighbours are parts of one word."""
    if not left or not right:
        return False
    kinds = [unicodedata.category(char)[0] for char in (left, right)]
    if kinds[0] in "LMN" and (kinds[1] == "M" or _SYLLABLE_END.match(right)):
        return True
    return all(kind in "LMN" for kind in kinds) and not _UNSPACED.search(left + right)


def _unescaped_forms(text: str) -> Iterator[str]:
    """The text as it was before it was escaped for code, JSON, XML or a URL.

    A backslash may or may not begin an escape, so it is read both ways.
    """
    yield (text := _ESCAPE.sub(_unescaped, text))
    if "\\" in text:
        yield re.sub(r"\\[nrt]", " ", text).replace("\\", "")


def _unescaped(found: re.Match[str]) -> str:
    with suppress(UnicodeError):
        if found[0].startswith("\\"):
            decoded: str = json.loads('"' + re.sub(r"\\+", r"\\", found[0]) + '"')
            return decoded.encode().decode()  # Encoding refuses half of a surrogate pair.
        is_url = found[0].startswith("%")
        return unquote(found[0], errors="strict") if is_url else html.unescape(found[0])
    return found[0]


def _in_context(text: str, found: re.Match[str], *, is_exact: bool) -> Match:
    def folded_length(place: int) -> int:
        return len(_folded(text[:place]))

    places = range(len(text) + 1)
    start = bisect_right(places, found.start(), key=folded_length) - 1
    end = bisect_left(places, found.end(), key=folded_length)
    before = "…" * (start > CONTEXT) + text[max(start - CONTEXT, 0) : start]
    after = text[end : end + CONTEXT] + "…" * (len(text) > end + CONTEXT)
    return Match(before, text[start:end], after, is_exact)
