"""Reads headers as real mail has them. The standard parser raises on some, and these never do."""

import binascii
import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import groupby

from gofer.services.base.text import textfile
from gofer.services.base.text.visible import characters, clean
from gofer.services.features.mail.mailbox import Contact

MAX_CHARS = 200_000
_WORD = re.compile(r"=\?([^?\s]{1,60})\?([bBqQ])\?([^?]*)\?=")
# An escaped quote never opens a string, or one that is not closed would be tried from each of them.
_TOKENS = re.compile(
    r'"(?:\\.|[^"\\])*+"(?:@(?:\\.?|[^\s,;<\\])+)?|\([^()@]*\)|<[^<>]*>|[,;:]'
    r'|(?:\\.?|[^\s,;:<"()\\])+'
)


def one_line(text: str) -> str:
    return clean(" ".join(characters(text).split()))


def text(mime: Message, name: str) -> str:
    return _decoded(next(iter(_raw(mime, name)), ""))


def joined(mime: Message, *names: str) -> str:
    return ", ".join(filter(None, (_decoded(raw) for name in names for raw in _raw(mime, name))))


def people(mime: Message, *names: str) -> list[Contact]:
    """Parses address lists. Both the card and the envelope use this, so that they cannot differ.

    The standard parser differs between Python releases, and some drop a whole header for a stray
    comma.
    """
    found: list[Contact] = []
    words: list[str] = []
    bare: list[str] = []
    for token in _TOKENS.findall(
        ", ".join(raw for name in names for raw in _raw(mime, name)) + ","
    ):
        if token[0] == "<":
            address = token.strip("<> ")
            found += [Contact(_name(words), address)] if address else []
            words, bare = [], []
        elif token in ",;" and bare:
            found += [Contact("", address) for address in bare]
            words, bare = [], []
        elif token in ":;":
            words, bare = [], []  # These words were a group's name.
        elif words or token != ",":
            words.append(token)  # A comma stays, since the name may be written as Silva, Ana.
            bare += [token] * ("@" in token and token[-1] not in '")')
    rest = " ".join(word for word in words if word != "," and word[0] != "(")
    # Leftover text is kept as an address, so that the card shows it and sending refuses it.
    return [*found, Contact("", _decoded(rest))] if rest else found


def date(mime: Message, zone: tzinfo) -> datetime | None:
    """When the sender says that they wrote it, on the clocks of `zone`."""
    written = next(iter(_raw(mime, "Date")), "")[:100]
    for read, given in (
        (datetime.fromisoformat, written),
        (parsedate_to_datetime, written),
        (parsedate_to_datetime, f"{written} 00:00"),
    ):
        with suppress(ValueError, OverflowError, LookupError):
            time = read(given)
            # "-0000" means UTC, though the parser gives it no zone.
            assumed = UTC if "-0000" in given else zone
            return time.replace(tzinfo=time.tzinfo or assumed).astimezone(zone)
    return None


def _name(words: list[str]) -> str:
    unquoted = [re.sub(r"\\(.)", r"\1", w[1:-1]) if w[0] == w[-1] == '"' else w for w in words]
    return _decoded(" ".join(unquoted).replace(" ,", ","))


def plain_name(name: str) -> str:
    """A name as a card shows it, which is also how it is written, so that the two cannot differ."""
    return one_line(name.replace('"', "'").replace("\\", "")).replace(" ,", ",")


def shown(contact: Contact) -> str:
    """A contact in the form that `composer.contact` reads back."""
    name = plain_name(contact.name)
    name = f'"{name}"' if re.search(r"[,;:<>@()\[\]]", name) else name
    return f"{name} <{contact.address}>" if name else contact.address


def listed(mime: Message, *names: str) -> list[str]:
    return [shown(contact) for contact in people(mime, *names)]


def as_written(mime: Message) -> list[tuple[str, str]]:
    """Every header, decoded but not cleaned of invisible characters."""
    charset = _charset(mime)
    return [(name, unencoded(_unfolded(charset, str(value)))) for name, value in mime.raw_items()]


def _raw(mime: Message, name: str) -> list[str]:
    name = name.lower()
    values = [str(value) for key, value in mime.raw_items() if key.lower() == name]
    charset = _charset(mime) if not all(map(str.isascii, values)) else None
    return [_unfolded(charset, value) for value in values]


def _unfolded(charset: str | None, value: str) -> str:
    value = value[:MAX_CHARS]
    if not value.isascii() or "\x1b" in value:
        data = value.encode("utf-8", "surrogateescape")
        # A header's own encoding is UTF-8. Old programs use that of the body instead.
        is_utf8 = data.decode(errors="ignore").encode() == data and not data.isascii()
        value = textfile.lenient(data, "utf-8" if is_utf8 else charset)
    return re.sub(r"[ \t\r\n]+", " ", value).strip(" ")


def _charset(mime: Message) -> str | None:
    charset = mime.get_content_charset()
    return None if charset == "utf-8" else charset


def _decoded(raw: str) -> str:
    return one_line(unencoded(raw))


def unencoded(raw: str) -> str:
    """Decodes the words of RFC 2047. Neighbours are joined first, as they may split a character."""
    pieces: list[tuple[str | None, bytes | str]] = []
    done = 0
    for word in _WORD.finditer(raw):
        if (data := _bytes_of(word[2], word[3])) is not None:
            if (between := raw[done : word.start()]) and (between.strip() or not done):
                pieces.append((None, between))
            pieces.append((word[1].partition("*")[0].lower(), data))
            done = word.end()
    texts = []
    for charset, run in groupby(pieces, key=lambda piece: piece[0]):
        values = [value for _, value in run]
        data = b"".join(value for value in values if isinstance(value, bytes))
        texts.append(str(values[0]) if charset is None else textfile.lenient(data, charset))
    return "".join(texts) + raw[done:]


def _bytes_of(kind: str, text: str) -> bytes | None:
    data = text.encode("utf-8", "surrogateescape")
    try:
        return (
            binascii.a2b_qp(data, header=True)
            if kind in "qQ"
            else binascii.a2b_base64(data + b"==")
        )
    except binascii.Error:
        return None
