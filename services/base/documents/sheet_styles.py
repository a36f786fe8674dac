"""Reads what a sheet shows besides its values, which is all that calamine gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from gofer.services.base.documents import drawings, number_formats, open_document
from gofer.services.base.documents.document import remark
from gofer.services.base.documents.package import Package

Cell = tuple[int, int]  # A row and a column, from 0.
MAX_REPEATS = 2_000_000
_TRUE = ("1", "true")


@dataclass
class SheetStyles:
    codes: dict[Cell, str] = field(default_factory=dict)  # Excel saves a number's format.
    texts: dict[Cell, str] = field(default_factory=dict)  # OpenDocument saves how it is shown.
    uncalculated: dict[Cell, str] = field(default_factory=dict)
    links: dict[Cell, str | None] = field(default_factory=dict)
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)  # Each has its two corners.
    struck: set[Cell] = field(default_factory=set)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


class ExcelStyles:
    def __init__(self, package: Package) -> None:
        self._package, book = package, package.main_part
        parts = package.relationships(book)
        self._parts = {
            sheet.get("name", ""): parts[sheet.attrib["r:id"]].target
            for sheet in package.xml(book).iterfind("sheets/sheet")
            if sheet.get("r:id") in parts
        }
        styles = package.related_xml(book, "styles")
        codes = {str(number): code for number, code in number_formats.BUILT_IN.items()}
        for one in styles.iterfind("numFmts/numFmt"):
            codes[one.get("numFmtId", "")] = one.get("formatCode", "")
        strikes = (font.find("strike") for font in styles.iterfind("fonts/font"))
        struck = {
            str(n) for n, s in enumerate(strikes) if s is not None and s.get("val", "1") in _TRUE
        }
        formats = {str(n): one for n, one in enumerate(styles.iterfind("cellXfs/xf"))}
        self._codes = {n: codes.get(one.get("numFmtId", "")) for n, one in formats.items()}
        self._struck = {n for n, one in formats.items() if one.get("fontId") in struck}
        people = package.related_xml(book, "person")
        settings = package.xml(book).find("calcPr")
        self._awaits_calculation = settings is not None and settings.get("fullCalcOnLoad") in _TRUE
        self._people = {one.get("id"): one.get("displayName") for one in people}

    def of(self, sheet: str) -> SheetStyles:
        found, row = SheetStyles(), -1
        results: dict[Cell, tuple[str, str]] = {}  # Each formula, and the value saved with it.
        if not (part := self._parts.get(sheet)):
            return found
        for element in self._package.stream(part, "row", "col", "oddHeader", "oddFooter"):
            is_hidden = element.get("hidden") in _TRUE
            if element.tag == "row":
                row = int(element.get("r", row + 2)) - 1
                found.hidden_rows += [range(row, row + 1)] * is_hidden
                self._read_row(element, row, found, results)
            elif element.tag == "col":
                columns = range(int(element.get("min", 1)) - 1, int(element.get("max", 1)))
                found.hidden_columns += [columns] * is_hidden
            elif (text := _without_codes(element.text or "")) not in ("", "Page", "Page of"):
                found.remarks.append(remark(f"page {element.tag[3:].lower()}", None, text))
        # Some programs save 0 for every formula, and leave Excel to calculate on opening.
        if self._awaits_calculation and all(value in ("", "0") for _, value in results.values()):
            found.uncalculated |= {at: _uncalculated(one) for at, (one, _) in results.items()}
        found.remarks += [*self._comments(part), *self._drawings(part)]
        return found

    def _read_row(
        self, cells: Element, row: int, found: SheetStyles, results: dict[Cell, tuple[str, str]]
    ) -> None:
        column = -1
        for cell in cells:
            column = _column_of(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if not len(cell):
                continue
            if code := self._codes.get(style := cell.get("s", "0")):
                found.codes[row, column] = code
            if style in self._struck:
                found.struck.add((row, column))
            if (formula := cell.findtext("f")) is None:
                continue
            results[row, column] = formula, cell.findtext("v") or ""
            if not cell.findtext("v") and cell.get("t") != "str":
                found.uncalculated[row, column] = _uncalculated(formula)

    def _comments(self, part: str) -> Iterator[str]:
        threads = self._package.related_xml(part, "threadedComment").findall("threadedComment")
        for one in threads:
            author = self._people.get(one.get("personId"))
            yield remark(f"comment on {one.get('ref')}", author, one.findtext("text") or "")
        notes, threaded = (
            self._package.related_xml(part, "comments"),
            {t.get("ref") for t in threads},
        )
        authors = {str(n): one.text for n, one in enumerate(notes.iter("author"))}
        for one in notes.iter("comment"):
            if one.get("ref") not in threaded:  # Excel saves each thread again as a note.
                text = " ".join("".join(run.text or "" for run in one.iter("t")).split())
                yield remark(
                    f"comment on {one.get('ref')}", authors.get(one.get("authorId", "")), text
                )

    def _drawings(self, part: str) -> Iterator[str]:
        for drawing in self._package.related(part, "drawing"):
            if text := drawings.text(self._package.xml(drawing)):
                yield remark("text box", None, text)
            for chart in self._package.related(drawing, "chart"):
                yield drawings.chart(self._package.xml(chart))


def open_document_styles(package: Package) -> dict[str, SheetStyles]:
    sheets, found, row, column = {}, SheetStyles(), 0, 0
    struck: set[str | None] = set()
    for element in package.stream("content.xml", "style", "table", "table-row", "table-column"):
        is_hidden = element.get("visibility", "visible") != "visible"
        if element.tag == "style":
            if any(one.get("text-line-through-style", "none") != "none" for one in element):
                struck.add(element.get("name"))
        elif element.tag == "table":
            sheets[element.get("name", "")] = found
            found, row, column = SheetStyles(), 0, 0
        elif element.tag == "table-column":
            columns = range(column, column := column + _repeats(element, "columns"))
            found.hidden_columns += [columns] * is_hidden
        else:
            rows = range(row, row := row + _repeats(element, "rows"))
            found.hidden_rows += [rows] * is_hidden
            _read_open_row(element, rows, found, struck)
    return sheets


def _read_open_row(
    cells: Element, rows: range, found: SheetStyles, struck: set[str | None]
) -> None:
    column = 0
    for cell in cells:
        columns = range(column, column := column + _repeats(cell, "columns"))
        for note in cell.iterfind("annotation"):
            found.remarks.append(open_document.comment(note, f" on {name_of(rows[0], columns[0])}"))
        if not (kind := cell.get("value-type")) or len(rows) * len(columns) > MAX_REPEATS:
            continue
        places = [(r, c) for r in rows for c in columns]
        if kind in ("float", "percentage", "currency", "time", "error"):
            text = " ".join(map(open_document.inline, cell.iterfind("p")))
            found.texts |= dict.fromkeys(places if text else [], text)
        if (link := cell.find("p//a")) is not None:
            found.links |= dict.fromkeys(places, link.get("href"))
        if cell.get("style-name") in struck:
            found.struck.update(places)
        if (span := int(cell.get("number-rows-spanned", 1))) > 1:
            found.merged.append((places[0], (rows[0] + span - 1, columns[0])))


def _uncalculated(formula: str) -> str:
    return f"[not calculated: ={formula}]"


def _repeats(element: Element, what: str) -> int:
    return max(int(element.get(f"number-{what}-repeated", 1)), 1)


def _without_codes(header: str) -> str:
    """A page's header holds codes for its fonts and its page number, such as &P."""
    codes = r'&(?:(&)|"[^"]*"|\d+|K[\dA-F+-]{6}|[A-Z])'
    return " ".join(re.sub(codes, lambda code: code[1] or " ", header).split())


def _column_of(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789").upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def column_name(column: int) -> str:
    return (column_name(column // 26 - 1) if column > 25 else "") + chr(ord("A") + column % 26)


def name_of(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"
