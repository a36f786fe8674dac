"""Makes a table of a CSV file in any dialect, or of a sheet's rows, and finds its header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

from gofer.services.base.documents import formulas, totals
from gofer.services.base.documents.document import Table, row_line
from gofer.services.base.errors import GoferError

DELIMITERS = ",;\t|"
SAMPLE_ROWS = 200
MAX_ROWS = 200_000
MAX_COLUMNS = 1000
MAX_CELLS = 2_000_000  # This counts rows times columns, since a short row is padded.
MAX_CHARS = 50_000_000  # This is for the result, in which each row repeats the columns' names.
MAX_SEPARATORS = 5_000_000  # Spreadsheets save empty cells and rows too.
_AMOUNT = re.compile(r"[-+(]?\D{0,4}?-?\d[\d.,' \u00a0\u202f]*\D{0,4}")
_FENCE = re.compile(r"^[ \t]*(?:`{3,}|~{3,})[\w ]*\r?$", re.MULTILINE)
_RULE = re.compile(r"\s*:?-{3,}:?\s*")  # Markdown draws this under a header.
_NO_VALUE = re.compile(r"[-–—?]+|#?n/?a|none|null|nan|tb[acd]|unknown|pending", re.IGNORECASE)
# Any other short word may be a value, and a row of values must not be lost.
_MEASURE = r"(?:[kMGcmµ]?(?:[gmlLsWVB]|Wh|Hz|Pa)[²³23]?|t|h|hrs?|min|sec|days|pcs|lbs?|oz|ft|mi)"
_UNIT = re.compile(
    rf"\([^()]{{1,12}}\)|\[[^\[\]]{{1,12}}\]|°[CF]?|%|(?:in )?(?:[$€£¥]|{_MEASURE}"
    rf"|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK)(?:/{_MEASURE})?"
)
_YEAR = re.compile(r"(19|20)\d\d")
_COMMENTS = re.compile(r"\A(?:#[^\r\n]*[\r\n]+)+(?=\S)")  # Exports may begin with these.
csv.field_size_limit(MAX_CHARS)


@dataclass(frozen=True)
class Options:
    header: bool = True
    sheet: str | None = None
    exact: bool = False


def from_text(name: str, content: str, header: bool) -> Table:
    content = _unfenced(content.removesuffix("\x1a"))
    # Excel may state the delimiter on the first line.
    stated = re.match(r'"?sep=(.)"?[,;\t]*(\r\n|\r|\n)', content, re.I)
    content = content[stated.end() :] if stated else content
    delimiter = stated[1] if stated else _delimiter(_COMMENTS.sub("", content[:200_000]))
    if content.count(delimiter) + max(map(content.count, "\r\n")) > MAX_SEPARATORS:
        raise _too_large(name, f"over {MAX_CELLS:,} cells")
    try:
        return from_rows(name, _rows(content, delimiter, strict=True), header)
    except csv.Error as error:
        if "unexpected end" in str(error):
            raise GoferError("bad_table", f"{name} has a quote that is never closed.") from None
        return from_rows(name, _rows(content, delimiter), header)


def from_html(name: str, markup: str, header: bool) -> Table:
    """Banks and shops often give a web page the name of an Excel file. Its longest table counts."""
    from selectolax.lexbor import LexborHTMLParser, LexborNode

    def cells(row: LexborNode) -> Iterator[str]:
        for cell in (one for one in row.iter() if one.tag in ("td", "th")):
            span = cell.attributes.get("colspan") or ""
            yield " ".join(cell.text().split())
            yield from [""] * (int(span) - 1 if re.fullmatch("[0-9]{1,3}", span) else 0)

    page, tables = LexborHTMLParser(markup), dict[int, list[LexborNode]]()
    for line_break in page.css("br"):
        line_break.replace_with(" ")
    for row in page.css("tr"):
        if row.parent and (table := row.parent.parent):
            tables.setdefault(table.mem_id, []).append(row)
    if not tables:
        raise GoferError(
            "bad_table", f"{name} is a web page with no table.", fix="Read it as text."
        )
    return from_rows(name, (list(cells(row)) for row in max(tables.values(), key=len)), header)


def from_rows(name: str, given: Iterable[list[str]], header: bool) -> Table:
    rows = _all_rows(name, given)
    first = _first_row(rows) if header else 0
    above, rows = list(filter(None, rows[:first])), list(filter(None, rows[first:]))
    headings = rows.pop(0) if header and rows else []
    if headings and rows and _names_groups(headings, rows[0], rows[1:SAMPLE_ROWS]):
        above.append(headings)
        headings = _under_groups(headings, rows.pop(0))
    width = max(map(width_of, [headings, *rows]))
    columns = _named(headings, width)
    if len(rows) * width > MAX_CELLS:
        raise _too_large(name, f"{len(rows):,} rows of up to {width:,} cells")
    if len(rows) * sum(map(len, columns)) + sum(len("".join(row)) for row in rows) > MAX_CHARS:
        raise _too_large(name, f"over {MAX_CHARS // 10**6} MB with the headings on every row")
    remarks = [f"Above its header, it says: {_in_words(above)}"] if above else []
    if header and rows and _gives_units(rows[0], rows[1:SAMPLE_ROWS]):
        units = ", ".join(
            f"{c} in {unit}" for c, unit in zip(columns, rows.pop(0), strict=False) if unit
        )
        remarks.append(f"The row under its header gives units: {units}")
    mark = _decimal_mark(rows)
    records = [dict(zip(columns, row + [""] * width, strict=False)) for row in rows]
    total = records.pop() if header and totals.sums_up(rows, mark) else None
    if total:
        remarks.append("Its last row is the total of the others, so it is in `total`, not `rows`.")
    elif labelled := [n for n, row in enumerate(rows, 1) if totals.is_labelled(row)]:
        listed = ", ".join(map(str, labelled[:20]))
        remarks.append(f"These rows seem to be totals, which a sum should leave out: {listed}")
    return Table(
        columns, records, mark, total=total, remarks=remarks if columns else ["It is empty."]
    )


def is_amount(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell))


def width_of(row: list[str]) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)


def _in_words(rows: list[list[str]]) -> str:
    return " / ".join(row_line(list(filter(None, row))) for row in rows)[:1000]


def _gives_units(row: list[str], data: list[list[str]]) -> bool:
    """Whether a row holds only units such as kg or (EUR), each above a column of numbers."""

    def is_unit(n: int, cell: str) -> bool:
        values = [one[n] for one in data if n < len(one) and one[n]]
        return bool(_UNIT.fullmatch(cell) and values and all(map(is_amount, values)))

    filled = [(n, cell) for n, cell in enumerate(row) if cell]
    is_set_apart = not row[0] or len(filled) > 1
    return is_set_apart and all(is_unit(n, cell) for n, cell in filled)


def _unfenced(content: str) -> str:
    """A table that was copied from a chat comes in a code fence, perhaps with words around it."""
    fences = list(islice(_FENCE.finditer(content), 3))
    # A fence inside a quoted cell is part of the data. So is one after a table, unless it says csv.
    before = content[: fences[0].start()] if fences else ""
    if len(fences) not in (1, 2) or before.count('"') % 2:
        return content
    if len(before.strip().splitlines()) > 1 and "sv" not in fences[0][0].lower():
        return content
    return content[fences[0].end() : fences[1].start() if fences[1:] else None].strip("\r\n")


def _all_rows(name: str, reader: Iterable[list[str]]) -> list[list[str]]:
    """Reads the rows within the limits. A run of empty rows becomes one."""
    rows: list[list[str]] = []
    filled = cells = 0
    for row in reader:
        if "".join(row).strip():
            width = width_of(row)
            filled, cells = filled + 1, cells + width
            if width > MAX_COLUMNS:
                raise _too_large(name, f"a row of {width:,} cells")
            if filled > MAX_ROWS + 1 or cells > MAX_CELLS + MAX_COLUMNS:
                raise _too_large(name, "too many rows" if filled > MAX_ROWS else "too many cells")
            rows.append([cell.strip() for cell in row[: MAX_COLUMNS + 1]])
        elif not rows or rows[-1]:
            rows.append([])
    return rows


def _too_large(name: str, what: str) -> GoferError:
    limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
    message = f"{name} was not read as a table: it has {what}. The most is {limits}."
    return GoferError("too_large", message, fix="Split it, or read it as text.")


def _decimal_mark(rows: list[list[str]]) -> str | None:
    """Guesses the mark from amounts such as 12,50 or 1.234,5. One like 1,234 tells nothing."""
    amounts = (cell for row in rows[:SAMPLE_ROWS] for cell in row if is_amount(cell))
    ends = (re.search(r"([.,])\d{1,2}\D*$", cell) for cell in amounts)
    marks = Counter(end[1] for end in ends if end and end.string.count(end[1]) == 1)
    return max(marks, key=marks.__getitem__, default=None)


def _rows(content: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(content, newline="")
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    if delimiter == "|" and content.lstrip().startswith("|"):  # It is a Markdown table.
        return (row[1:] for row in rows if not all(map(_RULE.fullmatch, row[1:-1] or [""])))
    if "'" in content:
        return (list(map(formulas.unguarded, row)) for row in rows)
    return rows


def _delimiter(content: str) -> str:
    """The one that splits most rows alike. A comma loses a tie, as it may be a decimal mark."""

    def fit(delimiter: str) -> tuple[int, bool, int]:
        rows = list(islice(filter(width_of, _rows(content, delimiter)), SAMPLE_ROWS))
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
    widths = list(map(width_of, rows[:SAMPLE_ROWS]))
    usual = max(widths, key=lambda width: (width * widths.count(width), width), default=0)
    full = next((n for n, width in enumerate(widths) if width >= usual), 0)
    is_set_off = full and (not widths[full - 1] or len(rows[full - 1]) == 1)
    if is_set_off and _is_heading([cell for cell in rows[full] if not _YEAR.fullmatch(cell)]):
        return full
    usual = max(filter(None, widths), key=widths.count, default=0)
    return next((n for n, width in enumerate(widths) if usual < 3 or width > usual / 2), 0)


def _is_heading(row: list[str]) -> bool:
    return not any(re.match(r"\W*\d", cell) for cell in row)


def _names_groups(upper: list[str], lower: list[str], data: list[list[str]]) -> bool:
    """Whether a row only names groups of columns, so that the real header is the one below."""
    width = max(width_of(upper), width_of(lower))
    upper, lower = ((row + [""] * width)[:width] for row in (upper, lower))
    spanned = sum(not cell or cell == left for left, cell in pairwise(["", *upper]))
    is_complete = all(above or below for above, below in zip(upper, lower, strict=True))
    if not (spanned and data and is_complete and _is_heading(lower)):
        return False
    # A header tells the columns of a group apart.
    repeats = any(
        left == right and all(left) for left, right in pairwise(zip(upper, lower, strict=True))
    )
    if repeats or any(_NO_VALUE.fullmatch(cell) or "@" in cell for cell in lower):
        return False
    # Words on top of numbers, dates or addresses are a heading. With no such column, most of
    # the upper row must be spanned, since an ordinary header may lack a name or two.
    for n, cell in enumerate(lower):
        values = [row[n] for row in data if n < len(row) and row[n]]
        is_grouped = not upper[n] or upper.count(upper[n]) > 1 or upper[n + 1 : n + 2] == [""]
        has_words = any(_is_heading([value]) and "@" not in value for value in values)
        if is_grouped and cell and values and not has_words:
            return True
    is_repeated = any(
        cell and row[n : n + 1] == [cell] for row in data for n, cell in enumerate(lower)
    )
    is_title = bool(upper[0]) and spanned == width - 1
    return (is_title or spanned >= max(2, width / 2)) and not is_repeated


def _under_groups(groups: list[str], headings: list[str]) -> list[str]:
    """A heading takes its group's name only if it would otherwise be missing or ambiguous."""
    named, group, counts = [], "", Counter(headings)
    for above, heading in zip_longest(groups, headings, fillvalue=""):
        group = above or group
        is_clear = heading and counts[heading] == 1
        named.append(heading if is_clear else f"{group} {heading}".strip() if heading else above)
    return named


def _named(cells: list[str], width: int) -> list[str]:
    columns: dict[str, None] = {}
    for number, cell in enumerate((cells + [""] * width)[:width], 1):
        name = cell.strip() or f"column{number}"
        while name in columns:
            name = f"{name}_{number}"
        columns[name] = None
    return list(columns)
