"""Reads a PDF's pages. One that holds a picture of its words is drawn for a vision model.

pypdf gives the text, since PDFium scrambles Hebrew and Arabic and runs a table's rows together.
PDFium draws the pages, and stands in where a file is too damaged for pypdf.
"""

import io
import re
import time
from contextlib import closing, suppress

import pypdf
import pypdfium2 as pdfium
from pypdf.errors import PyPdfError
from pypdfium2 import raw

from gofer.services.base.documents import pdf_annotations, pictures
from gofer.services.base.documents.document import (
    MAX_SCANS,
    Document,
    Scan,
    Source,
    damaged,
    locked,
    no_such_page,
)
from gofer.services.base.errors import GoferError
from gofer.services.base.text import textfile
from gofer.services.base.text.jsontext import well_formed

MAX_PAGES = 300
SECONDS = 15  # A long file is read in turns, so that it never meets the worker's cap.
STAMP_CHARS = 200  # A scanner or a signing service may put this much real text on a scan.
# A font with no table of its characters gives these.
_UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_FAULTS = (
    PyPdfError,
    ArithmeticError,
    AttributeError,
    LookupError,
    NotImplementedError,
    TypeError,
    ValueError,
)


def read(source: Source) -> Document:
    deadline, scans, has_fields = time.monotonic() + SECONDS, 0, False
    parts: list[str | Scan] = []
    with closing(_opened(source)) as file:
        parsed = _parsed(source.data, len(file))
        for number in range(source.first_page, len(file) + 1):
            if number == source.first_page + MAX_PAGES or (parts and time.monotonic() > deadline):
                parts.append(f"[It has {len(file)} pages. To read on, give `page: {number}`.]")
                break
            with closing(file[number - 1]) as page:
                text, on_top = _words(page, parsed.pages[number - 1] if parsed else None, number)
                is_garbled = len(_UNMAPPED.findall(text)) > len(text) / 3
                parts.append("" if is_garbled else text)
                if is_garbled or _is_scan(page, text):
                    scans += 1
                    parts.append(Scan(number, _drawn(page) if scans <= MAX_SCANS else None))
                parts.append(on_top)
                has_fields |= on_top.startswith(pdf_annotations.HEADING)
        is_xfa = file.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND)
        if parsed and is_xfa and not has_fields:
            parts.append(pdf_annotations.xfa_answers(parsed))
        if names := [file.get_attachment(n).get_name() for n in range(file.count_attachments())]:
            parts.append(f"[Files inside this PDF, which were not read: {', '.join(names)}]")
    if not any(parts):
        raise GoferError("unreadable", f"{source.name} holds only blank pages.")
    return Document(list(filter(None, parts)))


def picture(source: Source) -> Scan:
    with closing(_opened(source)) as file:
        return Scan(source.first_page, _drawn(file[source.first_page - 1]))


def _opened(source: Source) -> pdfium.PdfDocument:
    try:
        file = pdfium.PdfDocument(source.data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise (locked if is_locked else damaged)(source.name) from None
    if source.first_page > len(file):
        raise no_such_page(source.name, len(file))
    file.init_forms()  # Without this, a page is drawn without its answers.
    return file


def _parsed(data: bytes, pages: int) -> pypdf.PdfReader | None:
    with suppress(*_FAULTS):
        if len((parsed := pypdf.PdfReader(io.BytesIO(data))).pages) == pages:
            return parsed
    return None


def _words(page: pdfium.PdfPage, parsed: pypdf.PageObject | None, number: int) -> tuple[str, str]:
    """A page's text, and what lies on top of it."""
    text, on_top, letters = "", "", page.get_textpage()
    if raw.FPDFPage_GetAnnotCount(page):
        on_top = f"[The form fields and comments of page {number} are damaged.]"
        if parsed is not None:
            with suppress(*_FAULTS):
                on_top = pdf_annotations.on_page(parsed, letters.get_text_bounded)
    if parsed is not None:
        with suppress(*_FAULTS):
            text = parsed.extract_text().strip()
    # PDFium marks the place where it has joined two lines at a hyphen.
    text = text or letters.get_text_range().replace("\ufffe", "-\n").strip()
    return textfile.with_line_feeds(well_formed(text)), on_top


def _is_scan(page: pdfium.PdfPage, text: str) -> bool:
    if not text:  # Its words may be a picture, or drawn as outlines.
        return any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]))
    if len(text) > STAMP_CHARS:
        return False
    covered = sum(map(_area, page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])))
    return bool(covered > page.get_width() * page.get_height() / 8)


def _area(picture: pdfium.PdfObject) -> float:
    """A picture is a square of one unit, which its own matrix and those around it stretch."""
    matrix = picture.get_matrix()
    stretch = float(abs(matrix.a * matrix.d - matrix.b * matrix.c))
    return stretch * (_area(picture.container) if picture.container else 1)


def _drawn(page: pdfium.PdfPage) -> bytes:
    return pictures.encoded(page.render(scale=pictures.SIDE / max(page.get_size())).to_pil())
