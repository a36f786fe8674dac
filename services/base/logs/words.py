"""Splits text into words, in the same way for the index and for a query."""

import re
import unicodedata
from dataclasses import dataclass

from gofer.services.base.logs.word_lists import IRREGULAR, SMALL_TALK, STOP, SYNONYMS, VAGUE

WEAK = 0.3
LONGEST = 40
# In Thai, Lao, Khmer, kana, Han and Hangul, no space marks where a word ends.
_UNSPACED = (
    "\u0e00-\u0eff\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U000323af"
)
_RUN = re.compile(f"[{_UNSPACED}]+")
# The second range is the Indic scripts, whose vowel signs are not `\w`.
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u0652]")
_CONTRACTION = re.compile(r"\b[a-z]{2,6}n['’]t\b|(?<=\w)['’](?:s|d|m|ll|re|ve)\b")
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]+\b")
_HIRAGANA = re.compile("[\u3041-\u309f]+")


@dataclass(frozen=True)
class Term:
    word: str
    weight: float = 1

    @property
    def synonyms(self) -> tuple[str, ...]:
        forms = (self.word, self.word.removesuffix("s"), re.sub("(ed|ing)$", "", self.word))
        return next((SYNONYMS[form] for form in forms if form in SYNONYMS), ())


def split(text: str) -> list[str]:
    """Returns every word, in order. Unspaced text gives each character and each pair of them."""
    return [piece for word in _words(text) for piece in _pieces(word)]


def terms(query: str) -> list[Term]:
    """Returns a query's search terms, in order. Stop words count only if it has no others."""
    words = _words(query)
    stop = STOP - _names(query)
    return _terms([word for word in words if word not in stop] or words)


def subjects(message: str) -> list[Term]:
    """Returns the words that say what a message is about. Small talk has none."""
    stop = STOP - _names(message)
    words = [word for word in _words(message) if word not in stop and word not in SMALL_TALK]
    return [term for term in _terms(words) if term.weight == 1]


def _names(text: str) -> set[str]:
    """Finds capitalized words inside a sentence, which tells Will, May and IT from stop words."""
    return {name.lower() for name in _NAME.findall(text)}


def _words(text: str) -> list[str]:
    if text.isascii():
        text = text.lower()
    else:
        bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = unicodedata.normalize("NFC", bare).translate(_LETTERS)
    return [IRREGULAR.get(word, word) for word in _WORD.findall(_CONTRACTION.sub("", text))]


def _pieces(word: str) -> list[str]:
    if not _RUN.match(word):
        return [word[:LONGEST]]
    return [word[i : i + n] for i in range(len(word)) for n in (1, 2) if i + n <= len(word)]


def _terms(words: list[str]) -> list[Term]:
    weights: dict[str, float] = {}
    for word in words:
        for piece in _pieces(word):
            # In unspaced text, one character is seldom a word, and hiragana is mostly grammar.
            fragment = _RUN.match(word) and piece != word
            weak = (len(piece) == 1 or _HIRAGANA.fullmatch(piece)) if fragment else piece in VAGUE
            weights[piece] = max(weights.get(piece, 0), WEAK if weak else 1)
    return [Term(word, weight) for word, weight in weights.items()]
