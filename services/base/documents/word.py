"""Reads a Word file as its reader sees it with all markup shown.

It walks the XML, since python-docx passes over tracked changes, footnotes and text boxes.
"""

import email
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from gofer.services.base.documents import drawings
from gofer.services.base.documents.document import linked, remark, row_line
from gofer.services.base.documents.package import Package, is_on, value_of
from gofer.services.base.documents.word_lists import ListNumbers
from gofer.services.base.text import html, textfile

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CHANGES = {"ins": "inserted", "del": "deleted", "moveTo": "moved here", "moveFrom": "moved away"}
_EQUATIONS = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})"}
_WINGDINGS = {"FE": "☑", "FD": "☒", "78": "☒", "FC": "✓", "FB": "✗", "A8": "☐", "6F": "☐"}
_UNSEEN = ("pPr", "rPr", "sdtPr", "delInstrText", "rt", "posOffset")


def read(package: Package) -> str:
    return _WordFile(package).text()


class _WordFile:
    def __init__(self, package: Package) -> None:
        self._package, self._main = package, package.main_part
        styles = package.related_xml(self._main, "styles").iterfind("style")
        self._styles = {one.get("styleId"): one for one in styles}
        self._numbers = ListNumbers(package.related_xml(self._main, "numbering"))
        self._relationships = package.relationships(self._main)
        self._comments: dict[str | None, str] = {}
        self._note_numbers: dict[tuple[str, str | None], int] = {}
        self._open_fields: list[str] = []  # Each open field's instruction, the innermost last.

    def text(self) -> str:
        for comments in self._parts("comments"):
            for one in comments:
                said = " ".join(self._blocks(one))
                self._comments[one.get("id")] = remark("comment", one.get("author"), said)
        headers, footers = self._margins("header"), self._margins("footer")
        self._relationships = self._package.relationships(self._main)
        body = list(self._blocks(self._package.xml(self._main)))
        notes = [*self._notes("footnote"), *self._notes("endnote")]
        return "\n\n".join([*headers, *body, *notes, *self._comments.values(), *footers])

    def _parts(self, kind: str) -> Iterator[Element]:
        """Gives the parts of a kind. While each is read, links are looked up in its own list."""
        for part in self._package.related(self._main, kind):
            self._relationships = self._package.relationships(part)
            yield self._package.xml(part)

    def _margins(self, kind: str) -> list[str]:
        texts = ("\n".join(self._blocks(part)) for part in self._parts(kind))
        return [remark(f"page {kind}", None, text) for text in dict.fromkeys(texts) if text]

    def _notes(self, kind: str) -> Iterator[str]:
        for notes in self._parts(f"{kind}s"):
            for one in notes:
                if number := self._note_numbers.get((kind, one.get("id"))):
                    yield f"[^{number}]: {' '.join(self._blocks(one))}"

    def _blocks(self, parent: Element) -> Iterator[str]:
        return filter(None, (text for one in parent for text in self._block(one)))

    def _block(self, one: Element) -> Iterator[str]:
        if one.tag == "p":
            yield self._paragraph(one)
        elif one.tag == "tbl":
            yield "\n".join(row_line(list(self._cells(row))) for row in _within(one, "tr"))
        elif one.tag == "altChunk":
            yield _embedded_page(self._package.bytes_of(self._target(one, "r:id")))
        elif one.tag == "AlternateContent":
            yield from self._blocks(one[0])
        else:
            yield from self._blocks(one)

    def _cells(self, row: Element) -> Iterator[str]:
        yield from [""] * min(int(value_of(row, "trPr/gridBefore") or 0), 63)
        for cell in _within(row, "tc"):
            yield "\n".join(self._blocks(cell))
            yield from [""] * min(int(value_of(cell, "tcPr/gridSpan") or 1) - 1, 63)

    def _paragraph(self, paragraph: Element) -> str:
        styles = [paragraph, *self._styles_from(value_of(paragraph, "pPr/pStyle"))]

        def setting(path: str) -> str:
            return next(filter(None, (value_of(one, path) for one in styles)), "")

        label, level = "", min(int(setting("pPr/numPr/ilvl") or 0), 8)
        if (list_id := setting("pPr/numPr/numId")) and paragraph.find("pPr/rPr/del") is None:
            label = self._numbers.next(list_id, level)
        # Word splits a phrase into runs anywhere, and each was marked on its own.
        if not (text := self._inline(paragraph).replace("~~~~", "").strip()):
            return ""
        text = f"{label} {text}" if label else text
        if heading := re.fullmatch(r"heading ([1-6])|title", setting("name").lower()):
            return f"{'#' * int(heading[1] or 1)} {text}"
        return "  " * level + text if label else text

    def _styles_from(self, style_id: str | None) -> Iterator[Element]:
        for _ in range(10):  # A damaged file's styles may be based on each other.
            if style_id is None or (style := self._styles.get(style_id)) is None:
                return
            yield style
            style_id = value_of(style, "basedOn")

    def _inline(self, parent: Element) -> str:
        return "".join(map(self._piece, parent))

    def _piece(self, one: Element) -> str:
        match one.tag:
            case "t" | "delText":
                return one.text or ""
            case "r":
                return self._run(one)
            case tag if tag in _CHARACTERS or tag in _UNSEEN:
                return _CHARACTERS.get(tag, "")
            case tag if tag in _CHANGES:
                text = self._inline(one)
                return remark(_CHANGES[tag], one.get("author"), text) if text.strip() else text
            case tag if tag in _EQUATIONS:
                return _EQUATIONS[tag].format(text) if (text := self._inline(one)) else ""
            case "hyperlink":
                return linked(self._inline(one), self._target(one, "r:id"))
            case "fldSimple":
                return linked(self._inline(one), _address_in(one.get("instr", "")))
            case "fldChar" | "instrText":
                return self._field(one)
            case "footnoteReference" | "endnoteReference":
                note = one.tag.removesuffix("Reference"), one.get("id")
                return f"[^{self._note_numbers.setdefault(note, len(self._note_numbers) + 1)}]"
            case "commentReference":
                return self._comments.pop(one.get("id"), "")
            case "sdt" if is_on(one, "sdtPr/showingPlcHdr"):
                return remark("not filled in", None, self._inline(one))
            case "sym":
                return _symbol(one)
            case "AlternateContent":  # The same content follows in an older form.
                return self._inline(one[0]) if len(one) else ""
            case "txbxContent":
                return (
                    remark("text box", None, text) if (text := "\n".join(self._blocks(one))) else ""
                )
            case _:
                return self._drawing(one) or self._inline(one)

    def _run(self, run: Element) -> str:
        text, looks = self._inline(run), run.find("rPr")
        if looks is None or not text.strip():
            return text
        styles = [run, *self._styles_from(value_of(looks, "rStyle"))]

        def has(look: str) -> bool:
            deciding = (one for one in styles if one.find(f"rPr/{look}") is not None)
            return is_on(next(deciding, None), f"rPr/{look}")

        if has("vanish"):
            return ""
        if value_of(looks, "vertAlign") == "superscript" and text.lstrip("-−").isdecimal():
            text = f"^{text}"
        return f"~~{text}~~" if has("strike") or has("dstrike") else text

    def _field(self, one: Element) -> str:
        """A field is a begin mark, an instruction, the result that is shown, and an end mark."""
        kind = one.get("fldCharType")
        if kind == "begin":
            self._open_fields.append("")
            return _form_field(one)
        if self._open_fields and one.tag == "instrText":
            self._open_fields[-1] += one.text or ""
        elif self._open_fields and kind == "end":
            return f" ({address})" if (address := _address_in(self._open_fields.pop())) else ""
        return ""

    def _drawing(self, one: Element) -> str:
        if one.tag == "chart":
            return f"\n{drawings.chart(self._package.xml(self._target(one, 'r:id')))}\n"
        if one.tag == "relIds":
            return drawings.diagram(self._package.xml(self._target(one, "r:dm")))
        if one.tag in ("inline", "anchor") and one.find("graphic/graphicData/pic") is not None:
            described = next((about.get("descr") for about in one.iter("docPr")), None)
            return (
                remark("picture", None, " ".join(described.split())) if described else "[picture]"
            )
        if one.tag == "textpath":  # This is a watermark, such as DRAFT.
            return one.get("string", "")
        return "[picture]" if one.tag == "imagedata" and one.get("r:id") else ""

    def _target(self, one: Element, attribute: str) -> str:
        found = self._relationships.get(one.get(attribute, ""))
        return found.target if found else ""


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """A table's rows or a row's cells, some of which may be inside a content control."""
    for one in parent:
        yield from [one] if one.tag == tag else _within(one, tag)


def _address_in(instruction: str) -> str:
    found = re.match(r'\s*HYPERLINK\s+"([^"]+)"', instruction)
    return found[1] if found else ""


def _form_field(mark: Element) -> str:
    if (box := mark.find("ffData/checkBox")) is not None:
        return "☒" if is_on(box, "default" if box.find("checked") is None else "checked") else "☐"
    choices = [one.get("val", "") for one in mark.iterfind("ffData/ddList/listEntry")]
    chosen = int(value_of(mark, "ffData/ddList/result") or 0)
    return "".join(choices[chosen : chosen + 1])


def _symbol(symbol: Element) -> str:
    code = symbol.get("char", "").upper()
    if symbol.get("font") == "Wingdings 2":
        return {"52": "☑", "53": "☒", "54": "☒", "A3": "☐", "50": "✓"}.get(code[-2:], "[symbol]")
    return (
        _WINGDINGS.get(code[-2:], "[symbol]") if symbol.get("font") == "Wingdings" else "[symbol]"
    )


def _embedded_page(data: bytes) -> str:
    """Programs that export to Word often just wrap an HTML page, or a MIME archive of one."""
    if data.startswith((b"PK", b"{\\rtf")):
        return "[A document is embedded here, and was not read.]"
    if data.lstrip()[:13].lower() == b"mime-version:":
        pages = (
            p for p in email.message_from_bytes(data).walk() if p.get_content_subtype() == "html"
        )
        data = b"".join(
            body for page in pages if isinstance(body := page.get_payload(decode=True), bytes)
        )
    return html.to_text(textfile.lenient(data))
