"""Decides which characters a person can see, by a list of those that are allowed.

A joiner or a selector is allowed only where it changes how the text looks, so that none is free
to carry data. Everything else that cannot be seen is either taken out or spelled out.
"""

import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import groupby

import regex

# These are letters, marks, numbers, punctuation and symbols, except those drawn as nothing.
_SEEN = (
    r"[[\p{L}\p{M}\p{N}\p{P}\p{S}\p{Prepended_Concatenation_Mark}]--"
    r"[\p{Default_Ignorable_Code_Point}\u2800\u2d7f\u303f\ufffc"
    r"\U0001107f\U00013440-\U00013442\U00016fe4\U0001d159]]"
)
_CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3001-\u303e\uff01-\uff60]"
_VIRAMA = r"(?=\p{InSC=Consonant})\p{L}\p{ccc=7}?\p{ccc=9}"
_JOINS_NEXT = r"[\p{jt=D}\p{jt=L}][\p{jt=T}&&\p{M}]{0,4}"
_JOINS_LAST = r"[\p{jt=D}\p{jt=R}]"
_IN_PLACE = "|".join(
    [
        # This separates two letters, as Persian does.
        rf"(?<={_JOINS_NEXT})\u200c(?={_JOINS_LAST})",
        # This gives a last letter its joined form.
        rf"(?<={_JOINS_NEXT})\u200d(?=[ \n\p{{P}}]|\Z)",
        rf"(?<={_VIRAMA})[\u200c\u200d](?=\p{{InSC=Consonant}})",  # This chooses a conjunct's form.
        # This makes a Malayalam chillu.
        r"(?<=[\u0d23\u0d28\u0d30\u0d32\u0d33\u0d15]\u0d4d)\u200d",
        r"(?<=[\u09b0\u0cb0\p{Sinhala}&&\p{L}])\u200d(?=\p{ccc=9})",
        rf"(?<={_CJK})\u3000|\u3000(?={_CJK})",  # A wide space belongs beside CJK text.
    ]
)
_PICTURE = r"\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?"
_EMOJI = (
    r"[#*0-9]\ufe0f\u20e3|\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f"
    rf"|{_PICTURE}(?:\u200d{_PICTURE}){{1,4}}|\p{{Extended_Pictographic}}\ufe0f"
)
_UNSEEN = rf"[^{_SEEN} \t\n]"
_SPACE = r"[^\S\n]"
MAX_MARKS = 6  # One letter may carry this many, which is enough for Tibetan and Burmese.
Rewrite = Callable[[str], str]


def characters(text: str) -> str:
    """Keeps only the visible characters. An unusual space or line end becomes a plain one."""
    return _rewritten(text.replace("\r\n", "\n"), _plain)


def clean(text: str) -> str:
    """Does what `characters` does, normalizes the text, and drops invisible white space."""
    for _ in range(2):  # Composing letters can change what a joiner or a mark stands beside.
        # Marks go first, since normalising a long run of them takes quadratic time.
        text = _pattern(r"\p{M}{2,}").sub(_distinct_marks, characters(text))
        text = unicodedata.normalize("NFC", text)
    return _spaced(text, lambda _: "").rstrip("\n")


def marked(text: str) -> str:
    """Spells out what `clean` would change, as ⟨U+200B⟩, for text that must stay as it is."""
    if text.count("\r\n") == text.count("\n"):  # A mixture of line ends could carry data.
        text = text.replace("\r\n", "\n")
    text = _rewritten(text, _spelled)
    if _pattern(r"\p{M}{2}").search(text) or not unicodedata.is_normalized("NFC", text):
        text = _pattern(r"(?=[^\x00-\x7f]|.\p{M})\X").sub(lambda one: _letter(one[0]), text)
    text = _spaced(text, _spelled)
    body = text.rstrip("\n")
    return text if len(text) - len(body) < 2 else body + _spelled(text[len(body) :])


def hides_anything(text: str) -> bool:
    return marked(text) not in (text, text.replace("\r\n", "\n"))


@cache
def _pattern(source: str) -> "regex.Pattern[str]":
    return regex.compile(source, regex.V1)


def _rewritten(text: str, unseen: Rewrite) -> str:
    if not _pattern(_UNSEEN).search(text):
        return text

    def each(found: "regex.Match[str]") -> str:
        if found["emoji"] and _is_emoji(found[0]):
            return found[0]
        return found["kept"] or _pattern(_UNSEEN).sub(lambda one: unseen(one[0]), found[0])

    return _pattern(f"(?P<emoji>{_EMOJI})|(?P<kept>{_IN_PLACE})|{_UNSEEN}").sub(each, text)


def _is_emoji(sequence: str) -> bool:
    """Accepts only the spelling that Unicode recommends, which is also what keyboards type."""
    import emoji  # Its table is large, and most text needs none of it.

    return bool(emoji.EMOJI_DATA.get(sequence, {}).get("status") == emoji.STATUS["fully_qualified"])


def _spaced(text: str, unseen: Rewrite) -> str:
    """Rewrites spaces that cannot be seen: those at the end of a line or before a tab.

    The space of "-- ", which begins a mail's signature, is kept.
    """

    def each(run: "regex.Match[str]") -> str:
        start, end = run.span()
        if text[end : end + 1] not in ("", "\n"):
            spaces, tab, rest = run[0].rpartition("\t")
            return _pattern(" +").sub(lambda one: unseen(one[0]), spaces) + tab + rest
        is_signature = text[max(start - 3, 0) : end + 1] in ("\n-- \n", "-- \n")
        return run[0] if is_signature else unseen(run[0])

    return _pattern(rf"{_SPACE}{{2,}}|{_SPACE}(?=\n|\Z)").sub(each, text)


def _distinct_marks(run: "regex.Match[str]") -> str:
    return "".join(dict.fromkeys(run[0]))[:MAX_MARKS]


def _letter(letter: str) -> str:
    marks = _pattern(r"\p{M}").findall(letter)
    if len(marks) == min(len(set(marks)), MAX_MARKS) and unicodedata.is_normalized("NFC", letter):
        return letter
    return letter[0] + _spelled(letter[1:] or letter)


def _plain(character: str) -> str:
    if character in "\r\x0b\x0c\x85\u2028\u2029":
        return "\n"
    return " " if unicodedata.category(character) == "Zs" else ""


def _spelled(text: str) -> str:
    runs = [(ord(character), len(list(run))) for character, run in groupby(text)]
    return "".join(f"⟨U+{code:04X}{f' ×{times}' * (times > 1)}⟩" for code, times in runs)
