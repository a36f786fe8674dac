"""Builds small documents, with the markup that Word, Excel and LibreOffice write."""

import io
import zipfile

import xlsxwriter
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import ContentStream, read_object

from gofer.services.base.documents import formats, tables
from gofer.services.base.documents.document import Source

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
WORD_NAMESPACES = (
    f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{OFFICE}"'
    ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
OPEN_NAMESPACES = 'xmlns:dc="http://purl.org/dc/elements/1.1/" ' + " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def parts_of(data, name="a", **options):
    return formats.read(Source(name, data, **options), formats.AddedFormats(), False).parts


def text_of(data, name="a", **options):
    return "\n\n".join(parts_of(data, name, **options))


def table_of(data, **options):
    data = data.encode() if isinstance(data, str) else data
    return formats.table(Source("t", data), tables.Options(**options))


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def relationships(**targets):
    lines = (
        f'<Relationship Id="{k}" Type="{OFFICE}/{k}" Target="{t}"/>' for k, t in targets.items()
    )
    link = f'<Relationship Id="link" Type="{OFFICE}/hyperlink" TargetMode="External" Target="https://pay.example/1"/>'
    return f"<Relationships>{''.join(lines)}{link}</Relationships>"


def run(text, looks=""):
    return f"<w:r><w:rPr>{looks}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{text if '<' in text else run(text)}</w:p>"


def docx(body, **others):
    parts = {"document": f"<w:body>{body}</w:body>", **others}
    return zipped(
        {
            "_rels/.rels": relationships(officeDocument="word/document.xml"),
            "word/_rels/document.xml.rels": relationships(**{k: f"{k}.xml" for k in others}),
            **{f"word/{k}.xml": f"<w:{k} {WORD_NAMESPACES}>{v}</w:{k}>" for k, v in parts.items()},
        }
    )


def xlsx(fill):
    with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
        fill(book, book.add_worksheet("First"))
    return out.getvalue()


def open_document(kind, body, manifest=""):
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>",
            "content.xml": f"<office:document-content {OPEN_NAMESPACES}><office:body>"
            f"<office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
        }
    )


def picture(colour="red", kind="PNG", size=(60, 40), **options):
    Image.new("RGB", size, colour).save(out := io.BytesIO(), kind, **options)
    return out.getvalue()


def scanned(pages):
    more = [Image.new("RGB", (60, 80), (20 * n, 0, 0)) for n in range(1, pages)]
    return picture("black", "PDF", (60, 80), save_all=True, append_images=more)


def pdf_object(source):
    return read_object(io.BytesIO(source.encode("latin-1")), None)


def pdf(*lines, annotations=(), scan=None, password=None):
    """A page whose lines are at heights 700, 670 and so on. The pages of `scan` follow it."""
    writer = PdfWriter()
    page, drawing = writer.add_blank_page(600, 800), ContentStream(None, None)
    font = "<</Type/Font /Subtype/Type1 /BaseFont/Helvetica>>"
    page.update(pdf_object(f"<</Resources <</Font <</F {font}>> >> >>"))
    shown = " ".join(f"({line}) Tj 0 -30 Td" for line in lines)
    drawing.set_data(f"BT /F 12 Tf 50 700 Td {shown} ET".encode())
    page.replace_contents(drawing)
    for annotation in annotations:
        writer.add_annotation(0, pdf_object(f"<</Type/Annot {annotation}>>"))
    if scan:
        writer.append(io.BytesIO(scan))
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(out := io.BytesIO())
    return out.getvalue()
