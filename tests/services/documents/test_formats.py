import io
import random
import zipfile

import pytest
from PIL import Image

from gofer.services.base.documents import formats, package, pictures, worker
from gofer.services.base.documents.document import Source
from gofer.services.base.errors import GoferError
from gofer.services.base.text import textfile
from gofer.services.features.calendar import DOCUMENT_FORMATS
from tests.services.documents import samples
from tests.services.documents.samples import (
    docx,
    paragraph,
    pdf,
    picture,
    text_of,
    unzipped,
    zipped,
)

LETTER = docx(paragraph("Hello"))
BOOK = samples.xlsx(lambda _, sheet: sheet.write_row("A1", ["a", 1.5]))


def old_office(stream):
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(1016) + stream.encode("utf-16-le")


async def read(data, name="file.x"):
    added = formats.AddedFormats(DOCUMENT_FORMATS)
    return (await worker.run(name, formats.read, Source(name, data), added, False)).parts


LAUGHS = "<!DOCTYPE d [<!ENTITY e0 'ha'>{}]><d>&e11;</d>".format(
    "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(11))
)
REFUSED = {
    "needs a password": [
        old_office("EncryptedPackage"),
        samples.open_document("spreadsheet", "", "<encryption-data/>"),
    ],
    r"old format \(\.doc\).*as \.docx": [old_office("WordDocument")],
    r"old format \(\.ppt\)": [old_office("PowerPoint Document")],
    r"Outlook message": [old_office("__substg1.0_0037001F")],
    "damaged": [
        LETTER[:200],
        pdf("Hi")[:40],
        picture()[:30],
        old_office("Workbook"),
        zipped(unzipped(LETTER) | {"word/document.xml": "<w:doc"}),
        zipped(unzipped(LETTER) | {"word/document.xml": LAUGHS}),
    ],
    "nested too deeply": [docx("<w:sdt>" * 5000 + "</w:sdt>" * 5000)],
    "600 MB of memory": [samples.xlsx(lambda _, s: (s.write("A1", 1), s.write("CA1048576", 1)))],
    "span over 100 million cells": [
        samples.xlsx(lambda _, s: (s.write("A1", 1), s.write("XFD1048576", 1)))
    ],
    "million pixels": [
        picture(kind="BMP")[:18] + (20_000).to_bytes(4, "little") * 2 + picture(kind="BMP")[26:]
    ],
    "zip archive.*holds: a.txt": [zipped({"a.txt": "x"})],
    "HEIC.*JPEG": [b"\0\0\0\x18ftypheic" + bytes(40)],
    "not a kind of file": [b"\x7fELF" + bytes(range(256))],
}


@pytest.mark.parametrize(
    ("cause", "data"),
    [pytest.param(cause, one, id=cause) for cause, some in REFUSED.items() for one in some],
)
async def test_a_file_that_cannot_be_read_is_refused_by_name_and_cause(cause, data):
    with pytest.raises(GoferError, match=rf"^file\.x .*{cause}"):
        await read(data)


def test_a_zip_bomb_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_MB", 1)
    monkeypatch.setattr(zipfile.ZipFile, "read", None)
    with pytest.raises(GoferError, match="unpacks to over 1 MB"):
        text_of(zipped({"word/document.xml": bytes(2_000_000)}))


@pytest.mark.parametrize("sample", [LETTER, BOOK], ids=["docx", "xlsx"])
async def test_a_mangled_file_is_read_or_refused_by_name(sample):
    chance, outcomes = random.Random(1), set()
    for _ in range(40):
        parts = unzipped(sample)
        content = parts[name := chance.choice(sorted(parts))]
        at = chance.randrange(len(content))
        parts[name] = content[:at] + content[at + chance.randrange(1, 9) :]
        try:
            outcomes.add(bool(await read(zipped(parts))))
        except GoferError as error:
            outcomes.add(str(error).split()[0])
    assert outcomes == {True, "file.x"}


def test_a_format_is_told_by_its_bytes_and_not_by_its_name():
    assert text_of(LETTER, "a.txt", type="text/plain") == "Hello"
    assert text_of(b"\r\njunk\n" + pdf("Hello"), "a.bin") == "Hello"
    assert text_of(b"A file begins with %PDF-1.7", "a.pdf") == "A file begins with %PDF-1.7"
    assert text_of(b"<table><tr><td>Rent<td>900</table>", "bank.xls") == "Rent | 900"


async def test_an_invitation_is_read():
    lines = "BEGIN:VCALENDAR METHOD:REQUEST BEGIN:VEVENT SUMMARY:Tea"
    lines += " DTSTART;TZID=Europe/Oslo:20270601T150000 ORGANIZER:mailto:a@x.example"
    assert await read("\r\n".join([*lines.split(), "END:VEVENT", "END:VCALENDAR"]).encode()) == [
        "Invitation: Tea\nStarts: 2027-06-01 15:00:00+02:00\nOrganizer: a@x.example"
    ]


def test_contact_cards_are_read_as_phones_export_them():
    cards = r"""BEGIN:VCARD
VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:Dvo=C5=99=C3=
=A1k;Jan;;;
TEL;CELL;PREF:+420 601
PHOTO;ENCODING=BASE64;JPEG:/9j/4AAQ
 SkZJRg==

END:VCARD
BEGIN:VCARD
VERSION:3.0
N:Silva;Ana;;;
FN:Ana Silva
ORG:Acme\, Inc.;Sales
item1.EMAIL;type=INTERNET;type=pref:ana@exam
 ple.com
item1.X-ABLabel:_$!<Other>!$_
TEL;VALUE=uri;TYPE="work,voice":tel:+1-555
ADR;TYPE=HOME:;;Main St 1\; rear;Oslo;;0150;Norway
NOTE:C:\\new\nSecond line
END:VCARD"""
    assert text_of(cards.replace("\n", "\r\n").encode()).splitlines() == [
        "Contact: Jan Dvořák",
        "Phone (cell): +420 601",
        "",
        "Contact: Ana Silva",
        "Organization: Acme, Inc., Sales",
        "Email (Other): ana@example.com",
        "Phone (work): +1-555",
        "Address (home): Main St 1; rear, Oslo, 0150, Norway",
        "Note: C:\\new / Second line",
    ]


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Camera"
    [scan] = pictures.scans(Source("a", picture(kind="JPEG", size=(4000, 2000), exif=exif)))
    assert Image.open(io.BytesIO(scan.jpeg)).size == (784, 1568) and b"Camera" not in scan.jpeg


def test_each_page_of_a_fax_is_read():
    fax = picture("black", "TIFF", save_all=True, append_images=[Image.new("1", (9, 9), 1)])
    shades = [Image.open(io.BytesIO(scan.jpeg)).getpixel((0, 0)) for scan in samples.parts_of(fax)]
    assert shades == [(0, 0, 0), (255, 255, 255)]


@pytest.mark.parametrize(("name", "encoding"), [("Dvořák", "cp1250"), ("Müller", "mac_roman")])
def test_a_file_with_no_label_is_flagged_as_a_guess_and_can_be_read_again(name, encoding):
    data = f"Name\n{name}\n".encode(encoding)
    guess = textfile.read(data)
    assert guess.guessed and textfile.read_as(data, guess.guessed).text == guess.text
    assert textfile.read_as(data, encoding) == textfile.Decoded(f"Name\n{name}\n", None)


@pytest.mark.parametrize(
    ("data", "label", "text"),
    [
        ("שלום".encode("iso8859-8"), "iso-8859-8-i", "שלום"),
        (b"\x1b$B2q5D-!M=Ls\x1b(I1\x1b(B", "ISO-2022-JP", "会議\ufffd予約ｱ"),
        ("Grüße für".encode()[:-2], "utf-8", "Grüße f\ufffd"),
        ("Köln".encode("cp850"), "cp850", "Köln"),
        (b"a\\u0041-b", "unicode_escape", "a\\u0041-b"),
        (b"abc", "zip", "abc"),
    ],
)
def test_a_label_is_trusted_so_a_bad_byte_costs_one_character(data, label, text):
    assert textfile.read(data, label) == textfile.Decoded(text, None)


def test_a_document_of_no_bytes_is_not_read_as_a_blank_one():
    with pytest.raises(GoferError, match="cut off"):
        formats.read(Source("bill.pdf", b""), formats.AddedFormats(), False)


def test_a_file_without_pages_is_not_given_again_as_its_second():
    with pytest.raises(GoferError, match="not read by pages"):
        formats.read(Source("a.docx", LETTER, first_page=2), formats.AddedFormats(), False)
