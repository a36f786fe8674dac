"""Reads headers as real mail has them. The standard parser raises on some, and these never do."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message

from gofer.services.base.text import textfile
from gofer.services.base.text.visible import characters, clean
from gofer.services.features.mail.mailbox import Contact

_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bBqQ]\?[^?]*\?=\s*)*=\?[^?\s]+\?[bBqQ]\?[^?]*\?=")
_TOKENS = re.compile(r'"(?:\\.|[^"\\])*"(?:@[^\s,;<]+)?|\([^()@]*\)|<[^<>]*>|[,;:]|[^\s,;:<"()]+')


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
    for token in _TOKENS.findall(
        ", ".join(raw for name in names for raw in _raw(mime, name)) + ","
    ):
        if token[0] == "<":
            address = token.strip("<> ")
            found += [Contact(_name(words), address)] if address else []
            words = []
        elif token in ",;" and (bare := [w for w in words if "@" in w and w[-1] not in '")']):
            found += [Contact("", address) for address in bare]
            words = []
        elif token in ":;":
            words = []  # These words were a group's name.
        elif words or token != ",":
            words.append(token)  # A comma stays, since the name may be written as Silva, Ana.
    rest = " ".join(word for word in words if word != "," and word[0] != "(")
    # Leftover text is kept as an address, so that the card shows it and sending refuses it.
    return [*found, Contact("", _decoded(rest))] if rest else found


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
    return [(name, _unencoded(_unfolded(str(value)))) for name, value in mime.raw_items()]


def _raw(mime: Message, name: str) -> list[str]:
    return [_unfolded(str(value)) for key, value in mime.raw_items() if key.lower() == name.lower()]


def _unfolded(value: str) -> str:
    as_bytes = value[:200_000].encode("utf-8", "surrogateescape")
    return re.sub(r"[ \t\r\n]+", " ", textfile.lenient(as_bytes)).strip(" ")


def _decoded(raw: str) -> str:
    return one_line(_unencoded(raw))


def _unencoded(raw: str) -> str:
    def words(found: re.Match[str]) -> str:
        with suppress(HeaderParseError):
            parts = decode_header(found[0])
            return "".join(p if isinstance(p, str) else textfile.lenient(p, c) for p, c in parts)
        return found[0]

    return _WORDS.sub(words, raw)
