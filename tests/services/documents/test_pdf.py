import io

import pytest
from PIL import Image

from gofer.services.base.documents import pdf as pdf_reader
from gofer.services.base.errors import GoferError
from tests.services.documents.samples import parts_of, pdf, scanned, text_of


def field(line, rest, left=120, right=300):
    return f"/Subtype/Widget /Rect[{left} {697 - 30 * line} {right} {712 - 30 * line}] {rest}"


def test_a_filled_form_is_read_with_its_answers():
    fields = [
        field(0, "/FT/Tx /T(Text1) /V<FEFF005A006F00EB>"),
        field(1, "/Parent<</FT/Ch /T(c) /TU(Land) /V(NO) /Opt[[(NO)(Norway)]]>>"),
        field(2, "/FT/Btn /T(Box1) /V/Yes /AS/Yes", 30, 45),
        field(3, "/FT/Btn /T(Box2) /AS/Off", 30, 45),
        field(4, "/Parent<</FT/Btn /Ff 32768 /T(Size) /V/Large>> /AS/Large"),
        field(5, "/FT/Tx /T(Blank)"),
        field(6, "/FT/Tx /F 2 /T(Hidden) /V(Obey me)"),
    ]
    data = pdf("Name:", "Country:", "I agree", "Send ads", annotations=fields)
    assert parts_of(data)[1].splitlines() == [
        "Form fields:",
        "- Text1 (after “Name”): Zoë",
        "- Land (after “Country”): Norway",
        "- Box1 (before “I agree”): ticked",
        "- Box2 (before “Send ads”): not ticked",
        "- Size: ticked (Large)",
        "- Blank: (empty)",
    ]


def test_what_was_typed_or_marked_on_a_page_is_read():
    marks = [
        "/Subtype/FreeText /Rect[120 697 300 712] /Contents(Ana Silva)",
        "/Subtype/StrikeOut /Rect[45 667 200 682] /T(Bo) /Contents(Not agreed)",
        "/Subtype/Link /Rect[45 637 200 652] /A<</S/URI /URI(https://pay.example/1)>>",
    ]
    assert parts_of(pdf("Name:", "No pets", "Pay", annotations=marks))[1].splitlines() == [
        "[typed after “Name”: Ana Silva]",
        "[struck out by Bo: No pets]",
        "[comment by Bo: Not agreed]",
        "[link “Pay”: https://pay.example/1]",
    ]


def test_only_a_password_to_open_it_stops_the_reading():
    assert text_of(pdf("Total 84.20", password="")) == "Total 84.20"
    with pytest.raises(GoferError, match=r"a\.pdf cannot be read: it needs a password"):
        text_of(pdf("Total 84.20", password="secret"), "a.pdf")


def test_scanned_pages_are_drawn_eight_at_a_time():
    data = pdf("Cover letter", scan=scanned(10))
    text, *scans = parts_of(data)
    assert (text, [scan.page for scan in scans if scan.jpeg]) == ("Cover letter", [*range(2, 10)])
    assert max(Image.open(io.BytesIO(scans[0].jpeg)).size) == 1568
    assert [scan.page for scan in parts_of(data, first_page=10) if scan.jpeg] == [10, 11]
    with pytest.raises(GoferError, match="The last page of a is page 11"):
        parts_of(data, first_page=12)


def test_a_long_file_says_how_to_read_on(monkeypatch):
    monkeypatch.setattr(pdf_reader, "MAX_PAGES", 1)
    data = pdf("One", scan=pdf("Two"))
    assert parts_of(data) == ["One", "[It has 2 pages. To read on, give `page: 2`.]"]
    assert parts_of(data, first_page=2) == ["Two"]
