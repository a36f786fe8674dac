"""Parses Gmail's search syntax, and matches messages against it for the other providers."""

import html
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from email.message import EmailMessage
from email.utils import getaddresses
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.labels import HIDDEN, SYSTEM, folded, label_key
from gofer.services.features.mail.mailbox import StoredMessage
from gofer.services.features.mail.mime.headers import joined

HEADERS = {
    "from": ("From",),
    "to": ("To", "Cc", "Bcc"),
    "cc": ("Cc",),
    "bcc": ("Bcc",),
    "subject": ("Subject",),
    "rfc822msgid": ("Message-ID",),
}
SUPPORTED_SYNTAX = (
    'These work: words, "a phrase", from:, to:, cc:, bcc:, subject:, is:unread, is:read,'
    " is:starred, in:, label:, has:attachment, filename:, after:, before:, newer_than:,"
    " older_than:, larger:, smaller:, rfc822msgid:, OR, -, ( ) and { }."
)
_DATED = re.compile(  # It also matches a quoted phrase, so that a date inside one is left alone.
    r"""(?<![^\s({-])(?P<name>after|before|newer|older):("?)(?P<date>\d+[/.-]\d+[/.-]\d+)\2"""
    r"""|["“][^"”]*["”]?""",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r'["“][^"”]*["”]?|[(){}]|-(?=\S)|[A-Za-z][A-Za-z0-9_]*:(?!//)|[^\s(){}"“]+',
)


@dataclass(frozen=True)
class QueryNode:
    """The value of `and`, `or` and `not` is a tuple of nodes. Any other holds what it looks for."""

    kind: str
    value: Any = None


def tidy(text: str) -> str:
    """Reduces `from:Ana Silva <ana@example.com>`, as pasted from a message, to its address."""
    named = r'(?i)\b(from|to|cc|bcc):(?:"[^"]{0,200}"|[^<>:"()]{0,200})\s*<([^<>\s]+@[^<>\s]+)>'
    return re.sub(named, r"\1:\2", text)


def in_zone(text: str, zone: tzinfo) -> str:
    """Turns each date into an instant, since a provider would read it in a zone of its own."""

    def instant(found: re.Match[str]) -> str:
        with suppress(ValueError, OverflowError):
            if found["date"] and (seconds := int(_time(found["date"], zone).timestamp())) >= 10**8:
                return f"{found['name']}:{seconds}"
        return found[0]

    return _DATED.sub(instant, text)


def check(text: str) -> None:
    parse(text, "me", datetime.now(UTC))


def matches(text: str, stored: StoredMessage, own_address: str, now: datetime) -> bool:
    """Dates in the query begin at midnight in the zone of `now`."""
    return selects(parse(text, own_address, now), stored)


def parse(text: str, own_address: str, now: datetime) -> QueryNode:
    tokens = _TOKEN.findall(text.encode(errors="replace").decode())
    if len(tokens) > 200:
        raise _refusal("That search is too long.")
    return _Parser(tokens, own_address, now).group("", "text:")


def selects(query: QueryNode, stored: StoredMessage) -> bool:
    return not hidden_labels(query).intersection(stored.labels) and _is_match(query, stored)


def hidden_labels(query: QueryNode, wanted: bool = True) -> frozenset[str]:
    """Which of drafts, spam and the bin the query does not ask for."""
    if query.kind in ("and", "or", "not"):
        wanted ^= query.kind == "not"
        return HIDDEN.intersection(*(hidden_labels(child, wanted) for child in query.value))
    if wanted and query.kind == "anywhere":
        return frozenset()
    return HIDDEN - {query.value} if wanted and query.kind == "label" else HIDDEN


class _Parser:
    def __init__(self, tokens: list[str], own_address: str, now: datetime) -> None:
        self.tokens, self.own_address, self.now = tokens, own_address, now

    def group(self, closer: str, operator: str) -> QueryNode:
        nodes: list[QueryNode] = []
        while (token := self.take()) != closer:
            if token in ("OR", "|") and nodes:  # OR binds more tightly than a space, as in Gmail.
                nodes.append(QueryNode("or", (nodes.pop(), self.one(self.take(), operator))))
            elif token != "AND":
                nodes.append(self.one(token, operator))
        return QueryNode("or" if closer == "}" else "and", tuple(nodes))

    def take(self) -> str:
        return self.tokens.pop(0) if self.tokens else ""

    def one(self, token: str, operator: str) -> QueryNode:
        if token in ("", ")", "}"):
            raise _refusal("The search has an unmatched bracket, or an operator with no value.")
        if token == "AROUND":
            raise _refusal("AROUND is not supported here.")
        if token == "-":
            return QueryNode("not", (self.one(self.take(), operator),))
        if token in ("(", "{"):
            return self.group(")" if token == "(" else "}", operator)
        if re.fullmatch(r"[A-Za-z]\w*:", token):
            if token.lower() not in ("re:", "fw:", "fwd:"):
                return self.one(self.take(), token.lower())
            token = token[:-1]
        value = token.strip('"“”').removeprefix("+")
        try:
            return self.term(operator[:-1], value)
        except (ValueError, LookupError, OverflowError, OSError):
            raise _refusal(f"{operator}{value} is not supported here.") from None

    def term(self, name: str, value: str) -> QueryNode:
        word = value.lower()
        if name in HEADERS or name in ("text", "filename"):
            mine = word == "me" and name in ("from", "to", "cc", "bcc")
            return QueryNode(name, self.own_address if mine else value)
        match name, word:
            case "has", "attachment":
                return QueryNode("filename", "")
            case "is", "read" | "unstarred":
                return QueryNode(
                    "not", (QueryNode("label", "UNREAD" if word == "read" else "STARRED"),)
                )
            case "in", "anywhere":
                return QueryNode("anywhere")
            case "in", "archive":
                return QueryNode(
                    "not",
                    (QueryNode("or", (QueryNode("label", "INBOX"), QueryNode("label", "SENT"))),),
                )
            case "in" | "label" | "is", _ if name != "is" or label_key(word) in SYSTEM:
                return QueryNode("label", label_key(value))
            case "after" | "newer" | "before" | "older", _:
                return QueryNode(
                    "after" if name in ("after", "newer") else "before",
                    _time(value, self.now.tzinfo),
                )
            case "newer_than" | "older_than", _:
                hours = int(word[:-1]) * {"h": 1, "d": 24, "w": 168, "m": 720, "y": 8760}[word[-1]]
                kind = "after" if name == "newer_than" else "before"
                return QueryNode(kind, self.now - timedelta(hours=hours))
            case "larger" | "size" | "smaller", _:
                number = word.rstrip("kmgb")
                unit = 1024 ** ["", "k", "m", "g"].index(word[len(number) :].removesuffix("b"))
                return QueryNode(
                    "smaller" if name == "smaller" else "larger", int(float(number) * unit)
                )
        raise ValueError(name)


def _time(value: str, zone: tzinfo | None) -> datetime:
    if value.isdecimal() and len(value) not in (4, 8):
        return datetime.fromtimestamp(int(value), UTC)
    a, b, c = map(int, re.split("[/.-]", value))
    year, month, day = (a, b, c) if a > 31 else (c, a, b)
    return datetime(year, month, day, tzinfo=zone)


def _refusal(message: str) -> GoferError:
    return GoferError("unsupported_query", message, fix=SUPPORTED_SYNTAX)


def _is_match(node: QueryNode, stored: StoredMessage) -> bool:
    mime, value = stored.mime, node.value
    match node.kind:
        case "and":
            return all(_is_match(child, stored) for child in value)
        case "or" | "not":
            return any(_is_match(child, stored) for child in value) == (node.kind == "or")
        case "anywhere":
            return True
        case "label":
            return value in map(label_key, stored.labels)
        case "after" | "before":
            return bool(stored.received >= value) == (node.kind == "after")
        case "larger" | "smaller":
            size = sum(map(_size, mime.walk()))
            return bool(size > value if node.kind == "larger" else size < value)
        case "filename":
            return any(folded(value) in folded(name) for name in _filenames(mime))
        case "text":
            texts = [joined(mime, "Subject", "From", "To", "Cc"), *_filenames(mime)]
            return folded(value) in folded(" ".join([*texts, *map(_text, mime.walk())]))
    text = joined(mime, *HEADERS[node.kind])
    if node.kind not in ("subject", "rfc822msgid") and re.fullmatch(r"\S+@\S+\.\w+", value):
        # An address must match whole, or ana@example.com would also find diana@example.com.
        return value.lower() in [address.lower() for _, address in getaddresses([text])]
    return folded(value) in folded(text)


def _filenames(mime: EmailMessage) -> list[str]:
    names = []
    for part in mime.walk():
        with suppress(Exception):
            embedded = "Content-ID" in part and part.get_content_maintype() == "image"
            if part.is_attachment() or (part.get_filename() and not embedded):
                names.append(part.get_filename() or "")
    return names


def _text(part: EmailMessage) -> str:
    if part.get_content_type() not in ("text/plain", "text/html"):
        return ""
    data = part.get_payload(decode=True)
    if not isinstance(data, bytes):
        return ""
    try:
        text = data.decode(part.get_content_charset() or "utf-8", "replace")
    except (LookupError, ValueError):
        text = data.decode(errors="replace")
    is_html = part.get_content_subtype() == "html"
    return html.unescape(re.sub(r"<[^<>]*>", " ", text)) if is_html else text


def _size(part: EmailMessage) -> int:
    """Roughly the bytes that the part takes in transit, even if only its headers were fetched."""
    body, length = part.get_payload(), joined(part, "Content-Length")
    absent = int(length) * 78 // 57 if re.fullmatch("[0-9]{1,12}", length) else 0
    size = 0 if part.is_multipart() else len(body or "") or absent
    return size + sum(len(name) + len(value) + 4 for name, value in part.raw_items())
