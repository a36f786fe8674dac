"""Reads the text of OpenDocument files, as LibreOffice saves letters and slides."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gofer.services.base.documents.document import linked, remark, row_line
from gofer.services.base.documents.package import Package

MAX_REPEATS = 100
_PLAIN = {"tab": "\t", "line-break": "\n"}


def read(package: Package) -> str:
    content, styles = package.xml("content.xml"), package.xml("styles.xml")
    margins = [
        remark(f"page {kind}", None, text)
        for kind in ("header", "footer")
        for margin in styles.iterfind(f"master-styles/master-page/{kind}")
        if (text := " ".join(_blocks(margin)))
    ]
    body = (block for one in content.iterfind("body/*") for block in _blocks(one))
    return "\n\n".join([*body, *dict.fromkeys(margins)])


def comment(note: Element, place: str = "") -> str:
    return remark(f"comment{place}", note.findtext("creator"), " ".join(_blocks(note)))


def inline(parent: Element) -> str:
    return "".join([parent.text or "", *(_piece(one) + (one.tail or "") for one in parent)])


def _piece(one: Element) -> str:
    if one.tag == "s":
        return " " * min(int(one.get("c", 1)), MAX_REPEATS)
    if one.tag == "annotation":
        return comment(one)
    if one.tag == "note":
        return remark(one.get("note-class", "note"), None, " ".join(_blocks(one)))
    if one.tag in ("frame", "custom-shape"):
        return "\n".join(_blocks(one))
    return _PLAIN.get(one.tag) or linked(inline(one), one.get("href") if one.tag == "a" else None)


def _blocks(parent: Element) -> Iterator[str]:
    slides = 0
    for one in parent:
        if one.tag in ("p", "h"):
            if text := inline(one).strip():
                yield f"# {text}" if one.tag == "h" else text
        elif one.tag == "table":
            rows = ([" ".join(_blocks(cell)) for cell in row] for row in _rows(one))
            yield "\n".join(map(row_line, rows))
        elif one.tag == "list-item":
            yield "- " + "\n".join(_blocks(one))
        elif one.tag == "page":
            yield "\n".join([f"## Slide {(slides := slides + 1)}", *_blocks(one)])
        elif one.tag == "annotation":
            yield comment(one)
        elif one.tag in ("notes", "deletion"):
            if text := " ".join(_blocks(one)):
                kind = "speaker notes" if one.tag == "notes" else "deleted"
                yield remark(kind, one.findtext("change-info/creator"), text)
        else:
            yield from _blocks(one)


def _rows(table: Element) -> Iterator[Element]:
    for one in table:
        yield from [one] if one.tag == "table-row" else _rows(one)
