"""What goes to a parser in the worker, and what comes back."""

from dataclasses import dataclass, field

from gofer.services.base.errors import GoferError

MAX_SCANS = 8  # One reading has at most this many, since each costs a model call.


@dataclass(frozen=True)
class Source:
    """A file, and how it is to be read."""

    name: str
    data: bytes
    type: str = ""
    charset: str | None = None  # The sender declared it.
    encoding: str | None = None  # The caller chose it, so it overrides `charset`.
    first_page: int = 1


@dataclass(frozen=True)
class Scan:
    """A photo or a page that only a vision model can read. Past `MAX_SCANS` it has no picture."""

    page: int
    jpeg: bytes | None


@dataclass(frozen=True)
class Document:
    parts: list[str | Scan]
    guessed_encoding: str | None = None


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[dict[str, str]]
    decimal_mark: str | None = None
    guessed_encoding: str | None = None
    total: dict[str, str] | None = None
    sheets: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # What a reader would see besides the rows.


def locked(name: str) -> GoferError:
    message = f"{name} cannot be read: it needs a password."
    return GoferError("unreadable", message, fix="Ask for a copy that has none.")


def damaged(name: str) -> GoferError:
    fix = "Ask for it again, or ask the person to save it as CSV, text or PDF."
    return GoferError("unreadable", f"{name} cannot be read: it is damaged or cut off.", fix=fix)


def no_such_page(name: str, pages: int) -> GoferError:
    return GoferError("invalid_arguments", f"The last page of {name} is page {pages}.")


def row_line(cells: list[str]) -> str:
    """A table's row as one line of text, in which no cell can pass for two."""
    lines = (" / ".join(filter(None, map(str.strip, cell.splitlines()))) for cell in cells)
    return " | ".join(line.replace("|", "\\|") for line in lines).strip()


def remark(kind: str, author: str | None, text: str) -> str:
    """Something that a reader sees beside the text, such as a comment or a tracked change."""
    author = (author or "").strip()
    return f"[{kind} by {author}: {text}]" if author else f"[{kind}: {text}]"


def linked(text: str, address: str | None) -> str:
    is_new = address and text.strip() and address.removeprefix("mailto:").rstrip("/") not in text
    return f"{text} ({address})" if is_new else text
