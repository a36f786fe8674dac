"""Splits a mail into its parts, in time that grows only with its size.

The standard library's parser of header values takes quadratic time on some, and drops parameters
that mail programs accept, such as an unquoted `boundary=----=_Part_1`. So the headers that shape a
message are read here.
"""

import email.policy
import re
from email.generator import BytesGenerator
from email.message import EmailMessage, Message
from email.parser import BytesParser
from io import BytesIO
from typing import Any, cast
from urllib.parse import unquote_to_bytes

from gofer.services.base.text import textfile

MAX_DEPTH = 40
MAX_PARTS = 2000
MAX_HEADERS = 2000
_FIRST_WORD = re.compile(r'[\s"]*([^\s;,("]*)')
_PARAMETER = re.compile(r'([^\s;="]+)(?:\s*=\s*(?:"((?:\\.|[^"\\])*)"?|([^;]*)))?')
_STRAY_LINE = re.compile(rb"\n(?![ \t]|[!-9;-~]++:)")
_NEEDED_HEADER = re.compile(rb"(?im)^(from|to|subject|date|content-type)[ \t]*:")
_SECTION = re.compile(r"([^*]+)\*(\d{0,4})(\*?)")


class _TooComplex(Exception):
    pass


class Mime(EmailMessage):
    problem: str | None = None  # This says why the message could not be split into its parts.
    _depth = 0
    _root: "Mime | None" = None
    _parts = 0

    def attach(self, payload: Any) -> None:
        """The parser calls this for each part, so it is where the limits are kept."""
        root = self if self._root is None else self._root
        payload._root, payload._depth, root._parts = root, self._depth + 1, root._parts + 1
        if payload._depth > MAX_DEPTH:
            raise _TooComplex(f"its parts are nested more than {MAX_DEPTH} deep")
        if root._parts > MAX_PARTS or len(self) > MAX_HEADERS:
            raise _TooComplex(f"it has more than {MAX_PARTS:,} parts or headers")
        super().attach(payload)

    def get(self, name: str, failobj: Any = None) -> Any:
        if name.lower() == "content-transfer-encoding":
            return _first_word(_raw(self, name)) or failobj
        return super().get(name, failobj)

    def get_content_type(self) -> str:
        if not (kind := _first_word(_raw(self, "content-type"))):
            return self.get_default_type()
        return kind if kind.count("/") == 1 and kind.isascii() else "text/plain"

    def get_content_disposition(self) -> str | None:
        return _first_word(_raw(self, "content-disposition")) or None

    def is_attachment(self) -> bool:
        return self.get_content_disposition() == "attachment"

    def get_param(
        self, param: str, failobj: Any = None, header: str = "content-type", unquote: bool = True
    ) -> Any:
        return parameters(_raw(self, header)).get(param.lower(), failobj)


# Headers stay as they came: folding them again can change what they mean.
POLICY = email.policy.SMTP.clone(refold_source="none", cte_type="7bit")
_PARSER = BytesParser(Mime, policy=POLICY)


def parse(raw: bytes, *, headers_only: bool = False) -> Mime:
    """Never raises. A message past a limit is one part of plain text, and has a `problem`."""
    raw = _with_sound_headers(raw)
    try:
        return cast(Mime, _PARSER.parsebytes(raw, headers_only))
    except _TooComplex as error:
        mime = cast(Mime, _PARSER.parsebytes(raw, True))
        del mime["Content-Type"], mime["Content-Transfer-Encoding"]
        mime.problem = str(error)
        return mime


def as_bytes(mime: EmailMessage) -> bytes:
    """Writes a parsed message out again, with any 8-bit text as it came."""
    written = BytesIO()
    _Generator(written, mangle_from_=False, policy=POLICY.clone(cte_type="8bit")).flatten(mime)
    return written.getvalue()


class _Generator(BytesGenerator):
    """The standard one raises for a damaged part that is not ASCII."""

    def write(self, s: str) -> None:
        super().write(s.encode("utf-8", "surrogateescape").decode("ascii", "surrogateescape"))


def _with_sound_headers(raw: bytes) -> bytes:
    """Mends stray lines among the headers, at which the parser would take the rest for the body."""
    head = raw[: gap.start()] if (gap := re.search(rb"\n\r?\n", raw)) else b""
    stray = _STRAY_LINE.search(head)
    if not stray or not _NEEDED_HEADER.search(head, stray.start()):
        return raw
    mended = re.sub(rb"(?m)^([!-9;-~]++)[ \t]+:", rb"\1:", head)
    return _STRAY_LINE.sub(b"\n ", mended) + raw[len(head) :]


def parameters(value: str) -> dict[str, str]:
    """The parameters of a header such as Content-Type, with those of RFC 2231 put together."""
    found: dict[str, str] = {}
    sections: dict[str, dict[int, tuple[str, bool]]] = {}
    value = re.sub(r"[\r\n]", "", value)
    first = _FIRST_WORD.match(value)
    for parameter in _PARAMETER.finditer(value, first.end() if first else 0):
        name, quoted, bare = parameter[1].lower(), parameter[2], (parameter[3] or "").strip()
        if quoted is not None:
            text = re.sub(r'\\(["\\])', r"\1", quoted)
        elif name.startswith(("name", "filename", "boundary")):
            text = bare
        else:  # What follows a space is a comment.
            text = bare.partition(" ")[0].strip("'\"")
        if section := _SECTION.fullmatch(name):
            is_encoded = bool(section[3] or not section[2])
            sections.setdefault(section[1], {})[int(section[2] or 0)] = text, is_encoded
        else:
            found.setdefault(name, text)
    return found | {name: _joined(pieces) for name, pieces in sections.items()}


def _joined(sections: dict[int, tuple[str, bool]]) -> str:
    data: list[bytes] = []
    charset = None
    for text, is_encoded in map(sections.__getitem__, sorted(sections)):
        if is_encoded and not data and text.count("'") >= 2:
            charset, _, text = text.split("'", 2)
        piece = text.encode("utf-8", "surrogateescape")
        data.append(unquote_to_bytes(piece) if is_encoded else piece)
    return textfile.lenient(b"".join(data), charset or "utf-8")


def _raw(mime: Message, name: str) -> str:
    name = name.lower()
    return next((str(value) for key, value in mime.raw_items() if key.lower() == name), "")


def _first_word(value: str) -> str:
    found = _FIRST_WORD.match(value[:500])
    return found[1].lower() if found else ""
