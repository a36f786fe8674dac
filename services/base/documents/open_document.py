"""Reads the text of OpenDocument files, as LibreOffice saves letters and slides."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from gofer.services.base.documents.document import linked, remark, row_line
from gofer.services.base.documents.package import Package

MAX_REPEATS = 100
_PLAIN = {"tab": "\t", "line-break": "\n"}


def read(package: Package) -> str:
    content, styles = package.xml("content.xml"), package.xml("styles.xml")
    _mark_looks(content, styles)
    _mark_changes(content)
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


def _mark_looks(content: Element, styles: Element) -> None:
    """Writes into the text the looks that change its meaning, as the reader of Word files does."""
    looks = {
        style.get("name"): look.attrib
        for style in (*styles.iter("style"), *content.iter("style"))
        for look in style.iterfind("text-properties")
    }
    for one in [*content.iter("span"), *content.iter("p")]:
        look, text = looks.get(one.get("style-name"), {}), one.text or ""
        is_raised = re.match("super|[1-9]", look.get("text-position", ""))
        if look.get("display") == "none":
            one.text, one[:] = "", []
        elif look.get("text-line-through-style", "none") != "none" and (text.strip() or len(one)):
            one.text, SubElement(one, "span").text = f"~~{text}", "~~"
        elif is_raised and text.lstrip("-−").isdecimal():
            one.text = f"^{text}"


def _mark_changes(content: Element) -> None:
    """Tracked changes are kept in a list before the text, which only marks their places."""
    marks: dict[tuple[str, str | None], str] = {}
    for region in content.iterfind("body/*/tracked-changes/changed-region"):
        key, author = region.get("id"), region.findtext("*/change-info/creator")
        if region.find("insertion") is not None:
            marks["change-start", key] = remark("inserted", author, "").removesuffix("]")
            marks["change-end", key] = "]"
        elif text := " ".join(_blocks(region)):
            marks["change", key] = remark("deleted", author, text)
    for one in content.iter():
        one.text = marks.get((one.tag, one.get("change-id")), one.text)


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
        if one.tag in ("p", "h", "change", "change-start", "change-end"):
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
        elif one.tag == "notes":
            if text := " ".join(_blocks(one)):
                yield remark("speaker notes", None, text)
        elif one.tag != "tracked-changes":
            yield from _blocks(one)


def _rows(table: Element) -> Iterator[Element]:
    for one in table:
        yield from [one] if one.tag == "table-row" else _rows(one)
