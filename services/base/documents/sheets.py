"""Reads Excel and OpenDocument workbooks: calamine gives the values, and the file their looks."""

import io
import re
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import Literal, cast

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from gofer.services.base.documents import number_formats, sheet_styles, tables
from gofer.services.base.documents.document import (
    Document,
    Source,
    Table,
    damaged,
    linked,
    locked,
    row_line,
)
from gofer.services.base.documents.package import Package
from gofer.services.base.documents.sheet_styles import Cell, SheetStyles
from gofer.services.base.errors import GoferError

# Numbers are given as the sheet shows them, the same without separators of thousands, or as stored.
Numbers = Literal["shown", "ungrouped", "stored"]
UNFORMATTED = "[In this older format numbers are read as stored, so 25% is given as 0.25.]"


@dataclass(frozen=True)
class _Sheet:
    rows: list[list[str]]
    remarks: list[str]


class _Workbook:
    def __init__(self, source: Source, package: Package | None) -> None:
        self._name = source.name
        self._is_xlsx = bool(package and package.main_part.endswith(".xml"))
        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        except CalamineError as error:
            raise _refusal(source.name, error) from None
        self.sheets = {sheet.name: sheet for sheet in self._book.sheets_metadata}
        self._styles_of: Callable[[str], SheetStyles | None] = lambda sheet: None
        if package and self._is_xlsx:
            self._styles_of = sheet_styles.ExcelStyles(package).of
        elif package and not package.main_part:
            self._styles_of = sheet_styles.open_document_styles(package).get

    def is_hidden(self, name: str) -> bool:
        return self.sheets[name].visible != SheetVisibleEnum.Visible

    def read(self, name: str, numbers: Numbers) -> _Sheet:
        styles = self._styles_of(name) or SheetStyles(remarks=[UNFORMATTED])
        if self.sheets[name].typ != SheetTypeEnum.WorkSheet:
            return _Sheet([], styles.remarks if self._is_xlsx else [])
        has_links = self._is_xlsx and numbers == "shown"
        try:
            sheet = self._book.get_sheet_by_name(
                name, load_merged_cells=self._is_xlsx, load_hyperlinks=has_links
            )
        except CalamineError as error:
            raise _refusal(self._name, error) from None
        cells = dict(_cells(sheet, styles, numbers)) | styles.uncalculated
        if numbers == "shown":
            links = {one.range[0]: one.target for one in sheet.hyperlinks} if has_links else {}
            links |= styles.links
            cells |= {cell: linked(cells[cell], to) for cell, to in links.items() if cell in cells}
            cells |= {cell: f"~~{cells[cell]}~~" for cell in styles.struck if cell in cells}
        else:
            _fill_merged(cells, sheet.merged_cell_ranges if self._is_xlsx else styles.merged)
        remarks = [*_hidden(styles, cells), *styles.remarks]
        if struck := [
            cell for cell in sorted(styles.struck) if cell in cells and numbers != "shown"
        ]:
            names = ", ".join(sheet_styles.name_of(*cell) for cell in struck[:50])
            remarks.append(f"[These cells are struck out: {names}]")
        return _Sheet(self._rows(cells), remarks)

    def _rows(self, cells: dict[Cell, str]) -> list[list[str]]:
        """Empty columns are left out, and a run of empty rows becomes one."""
        columns = {column: n for n, column in enumerate(sorted({column for _, column in cells}))}
        if len(columns) * len({row for row, _ in cells}) > tables.MAX_SEPARATORS:
            limit = f"{tables.MAX_SEPARATORS:,} cells"
            raise GoferError("too_large", f"{self._name} was not read: a sheet has over {limit}.")
        rows: list[list[str]] = []
        last = None
        for row, column in sorted(cells):
            if row != last:
                rows += [[]] if last is not None and row > last + 1 else []
                rows.append([""] * len(columns))
            rows[-1][columns[column]], last = cells[row, column], row
        return rows


def read(source: Source, package: Package | None) -> Document:
    book, blocks = _Workbook(source, package), []
    for name in book.sheets:
        sheet = book.read(name, "shown")
        heading = f"## Sheet: {name}" + " (hidden)" * book.is_hidden(name)
        lines = [row_line(row[: tables.width_of(row)]) for row in sheet.rows]
        blocks.append("\n".join([heading, *([*lines, *sheet.remarks] or ["(empty)"])]))
    return Document(["\n\n".join(blocks)])


def table(source: Source, package: Package | None, options: tables.Options) -> Table:
    """Reads the sheet that is named, or else the first visible one that holds a table."""
    book, wanted = _Workbook(source, package), (options.sheet or "").strip().casefold()
    names = sorted(book.sheets, key=book.is_hidden)
    if wanted and not (names := [name for name in names if name.strip().casefold() == wanted]):
        fix = f"It has: {', '.join(book.sheets)}."
        raise GoferError("not_found", f"{source.name} has no sheet {options.sheet!r}.", fix=fix)
    chosen, sheet = "", _Sheet([], [])
    for name in names:
        candidate = book.read(name, "stored" if options.exact else "ungrouped")
        # A cover sheet of notes has one column.
        is_table = sum(sum(map(bool, row)) > 1 for row in candidate.rows) > 1
        if not sheet.rows or (is_table and not book.is_hidden(name)):
            chosen, sheet = name, candidate
        if is_table:
            break
    found = tables.from_rows(source.name, sheet.rows, options.header)
    remarks = [*found.remarks, *sheet.remarks]
    if not wanted and len(book.sheets) > 1:
        remarks.append(f"Only its sheet “{chosen}” was read. Give `sheet` for another.")
    return replace(found, sheets=list(book.sheets), remarks=remarks)


def _refusal(name: str, error: CalamineError) -> GoferError:
    if "limit exceeded" in str(error).lower():
        message = f"{name} was not read: a sheet's values span over 100 million cells."
        return GoferError("too_large", message, fix="Delete what is far from the rest.")
    return locked(name) if isinstance(error, PasswordError) else damaged(name)


def _cells(
    sheet: CalamineSheet, styles: SheetStyles, numbers: Numbers
) -> Iterator[tuple[Cell, str]]:
    top, left = sheet.start or (0, 0)
    rows = cast(list[list[object]], sheet.to_python(preserve_errors=True))
    for row, values in enumerate(rows, top):
        for column, value in enumerate(values, left):
            if value != "":
                yield (row, column), _text(value, (row, column), styles, numbers)
            elif (row, column) in styles.texts:  # An error in an OpenDocument sheet has no value.
                yield (row, column), styles.texts[row, column]


def _text(value: object, cell: Cell, styles: SheetStyles, numbers: Numbers) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if numbers != "stored" and cell in styles.codes:
            return number_formats.shown(value, styles.codes[cell], grouped=numbers == "shown")
        if numbers != "stored" and (text := styles.texts.get(cell)):
            return _rewritten(text, value, grouped=numbers == "shown")
        return number_formats.plain(value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime | time):
        return str(value.replace(microsecond=0)).removesuffix(":00").removesuffix(" 00:00")
    if isinstance(value, str) and cell in styles.texts:  # This is a long duration, as PT37H30M.
        return styles.texts[cell]
    return value.value if isinstance(value, CellError) else str(value)


def _rewritten(text: str, number: float, grouped: bool) -> str:
    """Gives a number that was saved as shown in some locale, such as (1.234,50 €), its sign.

    Where the digits are not the number's own, as in 2.5M or 1 1/2, the number itself is given.
    """
    if text.startswith(("#", "Err:")) or text.isalpha():  # It is an error, or a word such as TRUE.
        return text
    if found := re.fullmatch(r"(\D*)(\d(?:[\d.,'’\s-]*\d)?)(\D*)", text):
        digits, size = re.sub(r"\D", "", found[2]), abs(number) * (100 if "%" in text else 1)
        # Zero fits wherever the point is put, so it goes after the first digit.
        fewest = len(digits) - 1 if not int(digits) and not found[2].isdecimal() else 0
        for places in range(fewest, min(len(digits), 16)):
            if abs(int(digits) / 10**places - size) <= 0.5001 / 10**places:
                point = len(digits) - places
                before, after = (re.sub("[-−()]", "", found[n]) for n in (1, 3))
                plain = f"{digits[:point]}.{digits[point:]}".rstrip(".")
                amount = found[2] if grouped or "-" in found[2] else plain
                return "-" * (number < 0) + f"{before}{amount}{after}".strip()
    return number_formats.plain(number)


def _fill_merged(cells: dict[Cell, str], merged: list[tuple[Cell, Cell]]) -> None:
    """A label that spans rows belongs to each of them. An amount must not be counted twice."""
    filled = sorted({row for row, _ in cells})
    for (top, left), (bottom, _) in merged:
        if (label := cells.get((top, left))) and not tables.is_amount(label):
            spanned = filled[bisect(filled, top) : bisect(filled, bottom)]
            cells |= {(row, left): label for row in spanned}


def _hidden(styles: SheetStyles, cells: dict[Cell, str]) -> Iterator[str]:
    """Hidden rows are read, since totals count them, though a reader would not see them."""
    kinds: list[tuple[str, list[range], Callable[[int], str]]] = [
        ("rows", styles.hidden_rows, lambda row: str(row + 1)),
        ("columns", styles.hidden_columns, sheet_styles.column_name),
    ]
    for axis, (kind, spans, name) in enumerate(kinds):
        used = sorted({cell[axis] for cell in cells}) if spans else []
        hidden = [
            n for s in spans for n in used[bisect(used, s.start - 1) : bisect(used, s.stop - 1)]
        ]
        if hidden:
            names = ", ".join([*map(name, hidden[:50]), *["…"] * (len(hidden) > 50)])
            yield f"[These {kind} are hidden or filtered out in the sheet, but were read: {names}]"
