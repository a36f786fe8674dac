"""Tells a file's format by its bytes, since names and types are often wrong, and has it parsed.

All of this runs in the worker. Each parser is imported when it is needed, as some are slow to.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from gofer.services.base.documents import pictures, tables, vcards
from gofer.services.base.documents.document import (
    MAX_SCANS,
    Document,
    Scan,
    Source,
    Table,
    damaged,
    locked,
)
from gofer.services.base.documents.package import Package
from gofer.services.base.errors import GoferError
from gofer.services.base.text import html, textfile
from gofer.services.base.text.jsontext import well_formed
from gofer.services.base.text.textfile import Decoded

MAX_CHARS = 25_000_000
_ZIP, _OLD_OFFICE, _TNEF = (b"PK\3\4", b"PK\5\6"), b"\xd0\xcf\x11\xe0", b"\x78\x9f\x3e\x22"
_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument."
_MAIN_PARTS = {"document": "word", "presentation": "slides", "workbook": "sheets"}
# An old Office file is told by the names of its streams.
_OLD_FORMATS = {
    "__substg1.0_": ("an Outlook message (.msg)", "as .eml, or forwarded"),
    "WordDocument": ("in Word's old format (.doc)", "as .docx or PDF"),
    "PowerPoint Document": ("in PowerPoint's old format (.ppt)", "as .pptx or PDF"),
}
_MARKUP = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|meta|body|table)\b", re.I)
_NEVER_EMPTY = re.compile(r"\.(pdf|docx?|xlsx?|pptx?|od[tsp]|jpe?g|png)$", re.I)
_STRUCK_IN_RTF = re.compile(r"\\(deleted|strike(d?1)?)\b")
_CONTROL = re.compile("[\x01-\x08\x0e-\x19\ufffd]")
_ONLY_PICTURES = re.compile(r"(\s|\[picture[^\]]*\]|## Slide \d+)*+")


class MailFile(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def data(self) -> bytes: ...
    @property
    def charset(self) -> str | None: ...


@dataclass(frozen=True)
class MailFormat:
    """The functions that read an attached or a saved mail."""

    describe: Callable[[bytes], str]
    files: Callable[[bytes], Sequence[MailFile]]


@dataclass(frozen=True)
class AddedFormats:
    """The formats that features know. Their functions are at the top level of a module."""

    # Each key is the upper-case text that such a file begins with. Its function takes the file's
    # text and name, and describes it in words.
    texts: Mapping[str, Callable[[str, str], str]] = field(default_factory=dict)
    mail: MailFormat | None = None


def read(source: Source, added: AddedFormats, keeps_source: bool) -> Document:
    """With `keeps_source`, HTML, RTF, calendars and line ends are kept for a script to edit."""
    kind, package = _identified(source)
    if kind == "pdf":
        from gofer.services.base.documents import pdf

        found = pdf.read(source)
    elif kind == "picture":
        found = Document([*pictures.scans(source)])
    elif kind == "sheets":
        from gofer.services.base.documents import sheets

        found = sheets.read(source, package)
    elif package:
        found = _office(kind, source, package)
    elif kind == "mail" and added.mail:
        found = _mail(source, added.mail)
    else:
        decoded = text(source)
        found = Document([_described(source, decoded.text, added, keeps_source)], decoded.guessed)
    has_pages = kind == "pdf" or any(isinstance(one, Scan) for one in found.parts)
    if source.first_page > 1 and not has_pages:
        message = f"{source.name} is not read by pages."
        raise GoferError("invalid_arguments", message, fix="Leave out `page` to get all of it.")
    if sum(len(part) for part in found.parts if isinstance(part, str)) > MAX_CHARS:
        message = f"{source.name} was not read: it holds over {MAX_CHARS:,} characters."
        raise GoferError("too_large", message)
    return found


def picture(source: Source) -> Scan:
    """A photo, or a PDF's page whether it has text or not."""
    kind, _ = _identified(source)
    if kind == "pdf":
        from gofer.services.base.documents import pdf

        return pdf.picture(source)
    if kind != "picture":
        message = f"{source.name} is neither a picture nor a PDF."
        raise GoferError("invalid_arguments", message, fix="Read it as text.")
    return pictures.scans(source)[0]


def table(source: Source, options: tables.Options) -> Table:
    kind, package = _identified(source)
    if kind == "sheets":
        from gofer.services.base.documents import sheets

        return sheets.table(source, package, options)
    if kind != "text":
        message = f"{source.name} is neither a CSV file nor a spreadsheet."
        raise GoferError("bad_table", message, fix="Read it as text, which includes its tables.")
    decoded = text(source)
    parse = tables.from_html if _MARKUP.match(decoded.text) else tables.from_text
    found = parse(source.name, decoded.text, options.header)
    return replace(found, guessed_encoding=decoded.guessed)


def text(source: Source) -> Decoded:
    if source.encoding:
        return textfile.read_as(source.data, source.encoding)
    decoded = textfile.read(source.data, source.charset)
    if "\0" not in decoded.text:
        return decoded
    # Exports of fixed width pad their text with NULs, but hold no other control characters.
    if not source.charset and (_CONTROL.search(decoded.text) or not decoded.text.strip("\0")):
        fix = 'Ask for it as text or PDF. In a workspace, `encoding: "base64"` gives its bytes.'
        raise GoferError("not_text", f"{source.name} is not a kind of file that is read.", fix=fix)
    return replace(decoded, text=decoded.text.replace("\0", ""))


def inner_file(source: Source, path: str, added: AddedFormats) -> Source:
    """A file that an attached or a saved mail holds, at any depth, as in "fwd.eml/report.pdf"."""
    outermost = source
    for name in path.split("/"):
        is_mail = _is_mail(source)
        files = {f.name: f for f in added.mail.files(source.data)} if added.mail and is_mail else {}
        if not (file := files.get(name)):
            fix = f"It has: {', '.join(files) or 'none'}."
            raise GoferError("not_found", f"{source.name} has no attachment {name!r}.", fix=fix)
        above = "" if source is outermost else f"{source.name}/"
        source = Source(above + file.name, file.data, file.type, file.charset)
    return source


def _identified(source: Source) -> tuple[str, Package | None]:
    data = source.data
    if not data and _NEVER_EMPTY.search(source.name):
        raise damaged(source.name)
    if data.startswith(_ZIP):
        package = Package(source.name, data)
        return _kind_of_package(source.name, package), package
    if data.startswith(_OLD_OFFICE):
        return _kind_of_old_office(source), None
    if pictures.is_picture(data):
        return "picture", None
    if _is_mail(source):
        return "mail", None
    # Readers allow some bytes before a PDF's mark, but a text may mention it too.
    start = data.find(b"%PDF-", 0, 1024)
    if start >= 0 and (not data[:start].strip() or b"startxref" in data[-2048:]):
        return "pdf", None
    if source.type.startswith(("audio/", "video/")):
        raise GoferError("not_text", f"{source.name} is {source.type}, which is not read.")
    return "text", None


def _is_mail(source: Source) -> bool:
    is_named = source.type in ("message/rfc822", "message/global")
    return is_named or source.name.lower().endswith(".eml") or source.data.startswith(_TNEF)


def _kind_of_package(name: str, package: Package) -> str:
    if (media_type := package.bytes_of("mimetype")).startswith(_OPEN_DOCUMENT):
        return "sheets" if b"spreadsheet" in media_type else "open document"
    main = re.match("[a-z]*", package.main_part.rpartition("/")[2].lower())
    if kind := _MAIN_PARTS.get(main[0] if main else ""):
        if not package.bytes_of(package.main_part):
            raise damaged(name)
        return kind
    if any(part.endswith(".iwa") for part in package.names):
        message = f"{name} is a Pages, Numbers or Keynote file, which is not read."
        raise GoferError("not_text", message, fix="Ask for it as PDF, Word or Excel.")
    listed = ", ".join(package.names[:20])[:1000] + ", …" * (len(package.names) > 20)
    message = f"{name} is a zip archive, which is not opened. It holds: {listed or 'nothing'}."
    raise GoferError("not_text", message, fix="Ask for the files themselves.")


def _kind_of_old_office(source: Source) -> str:
    def has(stream: str) -> bool:
        return stream.encode("utf-16-le") in source.data

    if has("EncryptedPackage"):  # A new Office file with a password is wrapped in an old one.
        raise locked(source.name)
    # A workbook may embed a letter, and a letter a workbook, so the file's name breaks the tie.
    is_named_sheet = source.name.lower().endswith((".xls", ".xlt"))
    for stream, (what, how) in _OLD_FORMATS.items():
        if has(stream) and not (is_named_sheet and has("Workbook")):
            message = f"{source.name} is {what}, which is not read."
            raise GoferError("not_text", message, fix=f"Ask for it {how}.")
    return "sheets"


def _mail(source: Source, mail: MailFormat) -> Document:
    parts: list[str | Scan] = [mail.describe(source.data)]
    if names := [file.name for file in mail.files(source.data)]:
        how = f"To read one, add it to this file's name, as in “{source.name}/{names[0]}”."
        parts.append(f"[Its attachments: {', '.join(names)}. {how}]")
    return Document(parts)


def _office(kind: str, source: Source, package: Package) -> Document:
    if kind == "word":
        from gofer.services.base.documents import word

        words = word.read(package)
    elif kind == "slides":
        from gofer.services.base.documents import slides

        words = slides.read(source, package)
    else:
        from gofer.services.base.documents import open_document

        words = open_document.read(package)
    if not _ONLY_PICTURES.fullmatch(words):
        return Document([words])
    # People paste a scan or a screenshot into an empty document, in order to send it.
    names = sorted(package.names, key=lambda name: (len(name), name))
    media = (package.bytes_of(name) for name in names if re.search("media/|Pictures/", name))
    pages = list(enumerate(filter(pictures.is_picture, media), 1))[source.first_page - 1 :]
    scans: list[str | Scan] = [
        Scan(page, pictures.as_jpeg(source.name, data) if n < MAX_SCANS else None)
        for n, (page, data) in enumerate(pages)
    ]
    return Document(scans or [words or "(empty)"])


def _described(source: Source, content: str, added: AddedFormats, keeps_source: bool) -> str:
    beginning = content.lstrip()[:100].upper()
    if beginning.startswith("BEGIN:VCARD"):
        return vcards.describe(content) or content
    name = source.name.lower()
    if name.endswith((".xls", ".doc")) and _MARKUP.match(content):
        return html.to_text(content)
    if keeps_source:
        return content
    content = textfile.with_line_feeds(content)
    # The library would run struck and deleted words into the rest, so such a file stays as it is.
    if beginning.startswith("{\\RTF") and not _STRUCK_IN_RTF.search(content):
        from striprtf.striprtf import rtf_to_text

        return well_formed(rtf_to_text(content, errors="replace"))  # type: ignore[no-untyped-call]
    if source.type == "text/html" or name.endswith((".html", ".htm")):
        return html.to_text(content)
    describe = next((f for start, f in added.texts.items() if beginning.startswith(start)), None)
    return describe(content, source.name) if describe else content
