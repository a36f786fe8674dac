"""Writes tables as an Excel workbook or a CSV file. Text stays text, and is never a formula."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from gofer.services.base.documents import formulas, number_formats
from gofer.services.base.errors import GoferError
from gofer.services.base.text import visible

Value = str | bool | int | float | None
MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARS = 1_048_575, 16_384, 32_767  # These are Excel's limits.
MAX_DIGITS = 15  # Excel would round a longer whole number, such as a card's.


@dataclass(frozen=True)
class Sheet:
    name: str
    columns: list[str]
    rows: list[list[Value]]
    formats: dict[str, str] = field(default_factory=dict)  # These are format codes, by column.


def as_csv(sheet: Sheet, delimiter: str) -> bytes:
    def text(value: Value) -> str:
        if isinstance(value, str):
            return formulas.guarded(visible.characters(value))
        if isinstance(value, float):
            return number_formats.plain(value)
        return "" if value is None else str(value).upper()

    writer = csv.writer(out := io.StringIO(), delimiter=delimiter)
    writer.writerow(map(text, sheet.columns))
    writer.writerows(map(text, row) for row in sheet.rows)
    # Without the mark at its start, Excel reads UTF-8 as the computer's own encoding.
    return formulas.guarded_csv(out.getvalue()).encode("utf-8-sig")


def as_xlsx(sheets: list[Sheet]) -> bytes:
    from xlsxwriter import Workbook

    book = Workbook(out := io.BytesIO(), {"in_memory": True})
    for sheet in sheets:
        _fill(book, book.add_worksheet(_free_name(sheet.name, list(book.sheetnames))), sheet)
    book.close()
    return out.getvalue()


def _fill(book: Any, page: Any, sheet: Sheet) -> None:
    if len(sheet.rows) > MAX_ROWS or len(sheet.columns) > MAX_COLUMNS:
        raise _refusal(f"a sheet holds at most {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns")
    if unknown := sheet.formats.keys() - set(sheet.columns):
        raise _refusal(f"`formats` names {min(unknown)!r}, which is not a column")
    bold = book.add_format({"bold": True})
    for column, heading in enumerate(sheet.columns):
        code = sheet.formats.get(heading)
        look = book.add_format({"num_format": visible.characters(code)}) if code else None
        _write(page, 0, column, heading, bold)
        for row, values in enumerate(sheet.rows, 1):
            value = values[column]
            typed = _typed(value, code) if code and isinstance(value, str) else value
            _write(page, row, column, typed, look)
        longest = max((len(str(row[column])) for row in sheet.rows[:500]), default=0)
        page.set_column(column, column, min(max(longest + 4 * bool(code), len(heading), 8) + 2, 60))
    page.freeze_panes(1, 0)


def _typed(text: str, code: str) -> Value | date:
    """In a column that has a format, text that plainly is a date or a number becomes one."""
    if number_formats.is_for_dates(code):
        with suppress(ValueError):
            return datetime.fromisoformat(text).replace(tzinfo=None)
    elif "@" not in code and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,20})?", text):
        return float(text)
    return text


def _write(page: Any, row: int, column: int, value: Value | date, look: Any) -> None:
    if value is None or value == "":
        return
    if isinstance(value, bool):
        page.write_boolean(row, column, value, look)
    elif isinstance(value, date):
        page.write_datetime(row, column, value, look)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**MAX_DIGITS):
        page.write_number(row, column, value, look)
    elif len(text := visible.characters(str(value))) > MAX_CELL_CHARS:
        raise _refusal(f"a cell of row {row} has over {MAX_CELL_CHARS:,} characters")
    elif text.startswith("<r>") and text.endswith("</r>"):  # The library would take it for XML.
        page.write_rich_string(row, column, "<", "r", text[2:])
    else:
        page.write_string(row, column, text, look)


def _free_name(wanted: str, taken: list[str]) -> str:
    """Excel allows 31 characters, none of a few kinds, and no name twice."""
    base = re.sub(r"[\[\]:*?/\\\s]+", " ", visible.characters(wanted))[:31].strip(" '") or "Sheet"
    name, number = base, 1
    while name.lower() in map(str.lower, taken):
        name = f"{base[:26]} {(number := number + 1)}"
    return name


def _refusal(cause: str) -> GoferError:
    return GoferError("invalid_arguments", f"Nothing was written: {cause}.")
