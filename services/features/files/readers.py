"""Reads a workspace file as text or as a table, whatever its encoding and its CSV dialect."""

import asyncio
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gofer.services.base.documents.reader import pdf_text
from gofer.services.base.errors import GoferError
from gofer.services.base.text import textfile
from gofer.services.base.text.textfile import Decoded
from gofer.services.features.files import blobs

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 200
MAX_ROWS = 200_000
MAX_COLUMNS = 1000
MAX_CELLS = 2_000_000  # This counts rows times columns, since a short row is padded.
MAX_CHARS = 50_000_000  # This is for the result, in which each row repeats the columns' names.
MAX_SEPARATORS = 5_000_000  # Spreadsheets save empty cells and rows too.
_AMOUNT = re.compile(r"[-+(]?\D{0,4}?-?\d[\d.,' \u00a0\u202f]*\D{0,4}")
csv.field_size_limit(blobs.MAX_BYTES)


async def text(name: str, data: bytes, encoding: str | None = None) -> Decoded:
    if data.lstrip()[:5] == b"%PDF-":
        return Decoded(await pdf_text(name, data))
    return await asyncio.to_thread(_decoded, name, data, encoding)


def _decoded(name: str, data: bytes, encoding: str | None) -> Decoded:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        fix = "Ask the person to save it as CSV, text or PDF."
        raise GoferError("not_text", f"{name} is an Office file or an archive.", fix=fix)
    if encoding:
        return textfile.read_as(data, encoding)
    with suppress(UnicodeError):
        if b"\0" not in data:
            return Decoded(data.decode("utf-8-sig"))  # The line ends stay as they are.
    if data.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"\x1f\x8b")):
        raise GoferError("not_text", f"{name} is not text.", fix='Use encoding: "base64".')
    return textfile.checked(textfile.read(data), name)


def table(name: str, content: str, header: bool) -> tuple[list[str], list[dict[str, str]]]:
    content = content.removesuffix("\x1a")
    # Excel may state the delimiter on the first line.
    stated = re.match(r'"?sep=(.)"?[,;\t]*(\r\n|\r|\n)', content, re.I)
    content = content[stated.end() :] if stated else content
    delimiter = stated[1] if stated else _delimiter(content)
    if content.count(delimiter) + max(map(content.count, "\r\n")) > MAX_SEPARATORS:
        raise _too_large(name, f"over {MAX_CELLS:,} cells")
    try:
        rows = _all_rows(name, _rows(content, delimiter, strict=True))
    except csv.Error as error:
        if "unexpected end" in str(error):
            raise GoferError("bad_table", f"{name} has a quote that is never closed.") from None
        rows = _all_rows(name, _rows(content, delimiter))
    rows = list(filter(_width, rows[_first_row(rows) if header else 0 :]))
    width = max(map(_width, rows), default=0)
    columns = _named(rows.pop(0) if header and rows else [], width)
    if len(rows) * width > MAX_CELLS:
        raise _too_large(name, f"{len(rows):,} rows of up to {width:,} cells")
    if len(rows) * sum(map(len, columns)) + len(content) > MAX_CHARS:
        raise _too_large(name, f"over {MAX_CHARS // 10**6} MB with the headings on every row")
    return columns, [dict(zip(columns, row + [""] * width, strict=False)) for row in rows]


def _all_rows(name: str, reader: Iterator[list[str]]) -> list[list[str]]:
    """Reads the rows within the limits. A run of empty rows becomes one."""
    rows: list[list[str]] = []
    filled = cells = 0
    for row in reader:
        if "".join(row).strip():
            width = _width(row)
            filled, cells = filled + 1, cells + width
            if width > MAX_COLUMNS:
                raise _too_large(name, f"a row of {width:,} cells")
            if filled > MAX_ROWS + 1 or cells > MAX_CELLS + MAX_COLUMNS:
                raise _too_large(name, "too many rows" if filled > MAX_ROWS else "too many cells")
            rows.append(row[: MAX_COLUMNS + 1])
        elif not rows or rows[-1]:
            rows.append([])
    return rows


def _too_large(name: str, what: str) -> GoferError:
    limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
    message = f"{name} was not read as a table: it has {what}. The most is {limits}."
    return GoferError("too_large", message, fix="Split it, or read it as text.")


def decimal_mark(rows: list[dict[str, str]]) -> str | None:
    """Guesses the mark from amounts such as 12,50 or 1.234,5. One like 1,234 tells nothing."""
    cells = (cell.strip() for row in rows[:SAMPLE_ROWS] for cell in row.values())
    amounts = (cell for cell in cells if _AMOUNT.fullmatch(cell))
    ends = (re.search(r"([.,])\d{1,2}\D*$", cell) for cell in amounts)
    marks = Counter(end[1] for end in ends if end and end.string.count(end[1]) == 1)
    return max(marks, key=marks.__getitem__, default=None)


def _rows(content: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(content, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _width(row: list[str]) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def _delimiter(content: str) -> str:
    """The one that splits most rows alike. A comma loses a tie, as it may be a decimal mark."""

    def fit(delimiter: str) -> tuple[int, bool, int]:
        rows = list(islice(filter(_width, _rows(content[:200_000], delimiter)), SAMPLE_ROWS))
        widths = list(map(len, rows))
        width, count = max(Counter(widths).items(), key=lambda pair: pair[::-1], default=(0, 0))
        is_titled = count > 1 and _is_heading(rows[1]) and not all(map(_is_heading, rows[2:]))
        is_table = width > 2 or (width == 2 and (widths[0] > 1 or (widths[1] > 1 and is_titled)))
        return count * is_table, delimiter != ",", width

    if fit(best := max(DELIMITERS, key=fit))[0]:
        return best
    first_line = content.lstrip().partition("\n")[0]
    best = max(DELIMITERS, key=first_line.count)
    # No text holds this character, so there is one column, whose cells may hold commas.
    return best if best in first_line else "\x1f"


def _first_row(rows: list[list[str]]) -> int:
    """Where the table begins, since banks put a title and a few facts above it."""
    widths = list(map(_width, rows[:SAMPLE_ROWS]))
    usual = max(widths, key=lambda width: (width * widths.count(width), width), default=0)
    full = next((n for n, width in enumerate(widths) if width >= usual), 0)
    is_set_off = full and (not widths[full - 1] or len(rows[full - 1]) == 1)
    if is_set_off and _is_heading(rows[full]):
        return full
    usual = max(filter(None, widths), key=widths.count, default=0)
    return next((n for n, width in enumerate(widths) if usual < 3 or width > usual / 2), 0)


def _is_heading(row: list[str]) -> bool:
    return not any(re.match(r"\W*\d", cell) for cell in row)


def _named(cells: list[str], width: int) -> list[str]:
    columns: dict[str, None] = {}
    for number, cell in enumerate((cells + [""] * width)[:width], 1):
        name = cell.strip() or f"column{number}"
        while name in columns:
            name = f"{name}_{number}"
        columns[name] = None
    return list(columns)
