"""Folds the history that a reply quotes, but only where an earlier mail really holds it.

Wording only suggests where a quote begins. What decides is the comparison with the earlier mail,
so a quote in which the sender typed or changed anything stays, whole. So does a short excerpt,
since the sender chose it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from gofer.services.features.mail.mime.quote_wording import (
    BANNER,
    FORWARD,
    FROM,
    ROUTINE_WORDS,
    WROTE,
)

FOLDED = "[quoted history folded]"
MAX_SECTIONS = 100
MAX_EARLIER_CHARS = 2_000_000
MAX_EXCERPT_CHARS = 1000
_MAX_LINE = 2000  # A longer line is no header and no attribution.
_LABELLED = re.compile(r"\*{0,2}([^\W\d_][\w -]{0,24}?) ?\*{0,2}[:：]\*{0,2}(.*)")
_RULE = re.compile(r"[-_=]{5,}")
_DATE = re.compile(r"(?<!\d)(19|20)\d\d|\d[/.-]\d\d?[/.-]\d")
_TIME = re.compile(r"\d:\d\d")
_AUTOMATIC_LINK = re.compile(r"<(?:mailto|tel):[^<>\s]*>|\[(?:cid:|image: )[^\[\]\n]*\]|\[image\]")
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Earlier:
    """A mail that came before in the thread. `headers` is its subject and its people."""

    headers: str
    text: str


@dataclass(frozen=True)
class _Section:
    """The lines from `start` to `end`. Those before `body` only introduce the rest."""

    start: int
    body: int
    end: int


def may_quote(text: str, subject: str) -> bool:
    """Whether the thread is worth fetching. It is cheap, for the server to call."""
    marks = (
        rf"(?im)^(?:>|\*{{0,2}}(?:{FROM}) ?\*{{0,2}}[:：])",
        WROTE,
        BANNER,
        r"@\S{1,80}[:：]",
    )
    # In a forward, the quoted part is the message.
    return not FORWARD.match(subject) and any(re.search(mark, text) for mark in marks)


def fold(text: str, earlier: Sequence[Earlier]) -> str:
    lines = text.split("\n")
    bare = [line.lstrip("> \t").rstrip() for line in lines]
    held = "\n".join(_essence(mail.text) for mail in earlier)[-MAX_EARLIER_CHARS:]
    wholes = {whole for mail in earlier for whole in _wholes(mail.text)}
    names = _words(" ".join(mail.headers for mail in earlier))
    kept, done = [], 0
    for section in _sections(lines, bare)[:MAX_SECTIONS]:
        quoted = _essence("\n".join(bare[section.body : section.end]))
        is_excerpt = quoted not in wholes and len(quoted) <= MAX_EXCERPT_CHARS
        if not quoted or is_excerpt or quoted not in held:
            continue
        is_routine = _says_nothing_new(bare[section.start : section.body], names)
        kept.append("\n".join(lines[done : section.start if is_routine else section.body]))
        done = section.end
    kept.append("\n".join(lines[done:]))
    pieces = [piece.strip("\n").rstrip() for piece in kept]
    if len(pieces) == 1 or not pieces[0].strip("> \n"):
        return text  # A quote that comes first is what the rest answers, or is all that there is.
    shown = [pieces[0], FOLDED]
    for piece in pieces[1:]:
        shown += [piece, FOLDED] if piece.strip("> \n") else []
    return "\n\n".join(shown[:-1] if pieces[-1].strip("> \n") else shown)


def _wholes(text: str) -> set[str]:
    """What a mail program quotes by itself: a mail and each one in it, with a signature or not."""
    lines = text.split("\n")
    bare = [line.lstrip("> \t").rstrip() for line in lines]
    sections = _sections(lines, bare)[:MAX_SECTIONS]
    pieces = [bare, *(bare[: first.start] for first in sections[:1])]
    pieces += [bare[section.body : section.end] for section in sections]
    pieces += [piece[: piece.index("--")] for piece in pieces if "--" in piece]
    return {_essence("\n".join(piece)) for piece in pieces}


def own_words(text: str) -> str:
    """The text above anything that looks like a quote, with a signature that stands below it."""
    lines = text.split("\n")
    bare = [line.lstrip("> \t").rstrip() for line in lines]
    starts = [section.start for section in _sections(lines, bare)[:1]]
    others = re.compile(r">|-{3,} ?\w.*-{3}|Begin forwarded|Anfang der weiter|Début du message")
    starts += [n for n, line in enumerate(lines) if others.match(line[:200])][:1]
    end = min(starts, default=len(lines))
    below = [n for n in range(end + 1, len(lines)) if _begins_signature(lines, n)]
    is_own = len(below) == 1 and not any(line.startswith(">") for line in lines[below[0] :])
    signature = "\n".join(lines[below[0] :]) if is_own else ""
    return "\n\n".join(filter(None, ["\n".join(lines[:end]).strip(), signature.strip()]))


def _sections(lines: list[str], bare: list[str]) -> list[_Section]:
    """Splits the text wherever a quoted mail seems to begin, below the sender's first words."""
    starts: dict[int, int] = {}
    n = 0
    while n < len(bare):
        if (end := _header_block(bare, n) or _attribution(bare, n)) > n:
            starts[n] = end
        n = max(end, n + 1)
    signatures = [n for n in range(len(lines)) if _begins_signature(lines, n)]
    end = signatures[-1] if signatures else len(lines)
    run = end
    while run and (lines[run - 1].startswith(">") or not bare[run - 1]):
        run -= 1
    is_introduced = any(start <= run <= body for start, body in starts.items())
    if (
        not is_introduced
        and any(bare[run:end])
        and not any(body <= run for body in starts.values())
    ):
        starts[run] = run
    edges = sorted({*starts, *signatures, len(lines)})
    return [
        _Section(start, starts[start], end) for start, end in pairwise(edges) if start in starts
    ]


def _begins_signature(lines: list[str], n: int) -> bool:
    """Whether the line begins a signature that stands directly below a quote."""
    above = (
        [line for line in lines[max(n - 4, 0) : n] if line.strip()] if lines[n][:2] == "--" else []
    )
    return lines[n].rstrip() == "--" and bool(above) and above[-1].startswith(">")


def _header_block(bare: list[str], start: int) -> int:
    """Where a block of headers such as Outlook's ends, if one begins at `start`, or else 0."""
    n, labels = start, set[str]()
    has_banner = bool(BANNER.fullmatch(bare[n]))
    if has_banner or _RULE.fullmatch(bare[n]):
        n += 1
    end = n if has_banner else 0
    for number in range(n, min(n + 30, len(bare))):
        line = bare[number]
        if found := _LABELLED.fullmatch(line[:_MAX_LINE]):
            # After an empty line, such a line may just as well begin the quoted mail.
            if len(labels) > 2 and not bare[number - 1] and len(labels) == number - n - 1:
                break
            if found[1].lower() in labels:
                break
            labels.add(found[1].lower())
            end = number + 1
        elif labels and "@" in line and bare[number - 1] and len(line) < _MAX_LINE:
            end = number + 1  # A list of recipients goes on.
        elif line or (number == start):
            break
    has_from = any(re.fullmatch(FROM, label) for label in labels)
    return end if has_banner or (has_from and len(labels) > 1) else 0


def _attribution(bare: list[str], start: int) -> int:
    """Where a line such as "On 1 June, Ana wrote:" ends, which may be wrapped, or else 0."""
    if not bare[start]:
        return 0
    for end in range(start + 1, min(start + 3, len(bare)) + 1):
        text = " ".join(line[:400] for line in bare[start:end])
        if len(text) >= 400 or not bare[end - 1] or (end > start + 1 and _is_whole(bare[end - 1])):
            return 0
        if text.endswith((":", "：")):
            is_dated = bool(_DATE.search(bare[start]))
            # A first line with less than a date, a time and a name is more likely the sender's own.
            is_named = _words(bare[start]) - ROUTINE_WORDS
            is_complete = end == start + 1 or (is_dated and is_named and _TIME.search(bare[start]))
            return end if is_complete and (WROTE.search(text) or (is_dated and "@" in text)) else 0
    return 0


def _is_whole(line: str) -> bool:
    """Whether a line is a dated attribution by itself, and so not the rest of one."""
    return line.endswith((":", "：")) and bool(_TIME.search(line[:400]))


def _says_nothing_new(lines: list[str], names: set[str]) -> bool:
    """Whether an introduction holds only a date, set words, and what the thread's headers hold."""
    is_block = bool(lines) and bool(_header_block(lines, 0))
    for line in lines:
        if is_block and (found := _LABELLED.fullmatch(line)):
            line = found[2]
            if _words(found[1]) <= names:  # The label is somebody's name.
                return False
            # A label can be anything, so one with a bare number may be the sender's own.
            if not _words(line) and re.search(r"\d", line) and not _DATE.search(line):
                return False
        if not BANNER.fullmatch(line) and _words(WROTE.sub(" ", line)) - names - ROUTINE_WORDS:
            return False
    return True


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _essence(text: str) -> str:
    """What stays the same when a mail program quotes a text, wraps it, or makes it plain text."""
    text = _AUTOMATIC_LINK.sub("", text)
    text = re.sub(r"(?m)^[> \t]*+(?:[-•*·] |[-_=]{2,}+[ \t]*+$)?", "", text)
    text = re.sub(r"(?<!\*)\*(?![\s*])([^*]++)(?<!\s)\*(?!\*)", r"\1", text)  # It was bold.
    text = re.sub(r"\((https?://[^\s()]++|[^\s()@]++@[^\s()]++|[+\d]++)\)", r"\1", text)
    return re.sub(r"[\s<|]+|>(?![ =]?\d)", "", text)
