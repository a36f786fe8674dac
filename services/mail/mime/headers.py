"""Headers as real mail has them. The standard parser raises on some; these never do."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message

from services.mail.mailbox import Contact
from services.text import textfile

_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bBqQ]\?[^?]*\?=\s*)*=\?[^?\s]+\?[bBqQ]\?[^?]*\?=")
_TOKENS = re.compile(r'"(?:\\.|[^"\\])*"(?:@[^\s,;<]+)?|\([^()@]*\)|<[^<>]*>|[,;:]|[^\s,;:<"()]+')
_ZERO_WIDTH = "\u00ad\u034f\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f"
_INVISIBLE = re.compile(f"[\x00-\x08\x0b\x0e-\x1f\x7f{_ZERO_WIDTH}]|(?<!\\w)\u200c")


def visible(text: str) -> str:
    """Without the characters that a model would read but a person would not see."""
    return _INVISIBLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(visible(text).split())


def text(mime: Message, name: str) -> str:
    return _decoded(next(iter(_raw(mime, name)), ""))


def joined(mime: Message, *names: str) -> str:
    return ", ".join(filter(None, (_decoded(raw) for name in names for raw in _raw(mime, name))))


def people(mime: Message, *names: str) -> list[Contact]:
    """The one reading of an address list, for the card and the envelope alike. The standard
    parser differs between Python releases, and some drop a whole header for a stray comma.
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
            words = []  # a group's name
        elif words or token != ",":
            words.append(token)  # with a comma, the name was written as Silva, Ana
    rest = " ".join(word for word in words if word != "," and word[0] != "(")
    return [*found, Contact("", _decoded(rest))] if rest else found  # shown, and refused


def _name(words: list[str]) -> str:
    unquoted = [re.sub(r"\\(.)", r"\1", w[1:-1]) if w[0] == w[-1] == '"' else w for w in words]
    return _decoded(" ".join(unquoted).replace(" ,", ","))


def shown(contact: Contact) -> str:
    """In the form that `writing.contact` reads back."""
    name = contact.name.replace('"', "'").replace("\\", "")
    name = f'"{name}"' if re.search(r"[,;:<>@()\[\]]", name) else name
    return f"{name} <{contact.address}>" if name else contact.address


def listed(mime: Message, *names: str) -> list[str]:
    return [shown(contact) for contact in people(mime, *names)]


def _raw(mime: Message, name: str) -> list[str]:
    values = [str(value) for key, value in mime.raw_items() if key.lower() == name.lower()]
    as_bytes = [value[:200_000].encode("utf-8", "surrogateescape") for value in values]
    return [" ".join(textfile.lenient(value).split()) for value in as_bytes]


def _decoded(raw: str) -> str:
    def words(found: re.Match[str]) -> str:
        with suppress(HeaderParseError):
            parts = decode_header(found[0])
            return "".join(p if isinstance(p, str) else textfile.lenient(p, c) for p, c in parts)
        return found[0]

    return one_line(_WORDS.sub(words, raw))
