import pytest

from gofer.services.base.documents import word_writer
from gofer.services.base.documents.document import Scan
from tests.services.documents.samples import (
    docx,
    open_document,
    paragraph,
    parts_of,
    picture,
    run,
    text_of,
    unzipped,
    zipped,
)


def mark(kind, inside=""):
    return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'


BOX = f"<w:txbxContent>{paragraph('Urgent')}</w:txbxContent>"


@pytest.mark.parametrize(
    ("markup", "read"),
    [
        (
            run("Pay ")
            + '<w:del w:author="Ana"><w:r><w:delText>900</w:delText></w:r></w:del>'
            + f'<w:ins w:author="Ana">{run("950")}</w:ins>',
            "Pay [deleted by Ana: 900][inserted by Ana: 950]",
        ),
        (run("Tues", "<w:strike/>") + run("day", "<w:strike/>") + run("!"), "~~Tuesday~~!"),
        (run("Kept", '<w:strike w:val="0"/>') + run(" Obey me", "<w:vanish/>"), "Kept"),
        (run("10") + run("3", '<w:vertAlign w:val="superscript"/>'), "10^3"),
        (f'<w:hyperlink r:id="link">{run("Pay")}</w:hyperlink>', "Pay (https://pay.example/1)"),
        (
            mark("begin")
            + '<w:r><w:instrText> HYPERLINK "https://x.example" </w:instrText></w:r>'
            + (mark("separate") + run("here") + mark("end")),
            "here (https://x.example)",
        ),
        (
            mark("begin", "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>")
            + (mark("end") + run(" Yes ") + '<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>'),
            "☒ Yes ☐",
        ),
        (
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Name')}"
            f"</w:sdtContent></w:sdt><w:sdt><w:sdtContent>{run(' Oslo')}</w:sdtContent></w:sdt>",
            "[not filled in: Name] Oslo",
        ),
        (
            f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>",
            "[text box: Urgent]",
        ),
    ],
)
def test_a_paragraph_is_read_as_it_is_shown(markup, read):
    assert text_of(docx(paragraph(markup))) == read


def test_headers_tables_footnotes_and_comments_are_read_in_their_places():
    def cell(text, settings=""):
        return f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>"

    references = '<w:r><w:footnoteReference w:id="7"/><w:commentReference w:id="0"/></w:r>'
    wide = cell("Total", '<w:gridSpan w:val="2"/>')
    data = docx(
        paragraph("Lease", '<w:pStyle w:val="berschrift1"/>')
        + paragraph(run("Rent is due.") + references)
        + f"<w:tbl><w:tr>{cell('May')}{cell('a|b')}{cell('9')}</w:tr>"
        + f"<w:sdt><w:sdtContent><w:tr>{wide}{cell('9')}</w:tr></w:sdtContent></w:sdt></w:tbl>",
        styles='<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>',
        header=paragraph("Acme Ltd"),
        footer=paragraph("IBAN DE02"),
        footnotes=f'<w:footnote w:id="7">{paragraph("On the first.")}</w:footnote>',
        comments=f'<w:comment w:id="0" w:author="Bo">{paragraph("Too soon")}</w:comment>',
    )
    assert text_of(data).split("\n\n") == [
        "[page header: Acme Ltd]",
        "# Lease",
        "Rent is due.[^1][comment by Bo: Too soon]",
        "May | a\\|b | 9\nTotal |  | 9",
        "[^1]: On the first.",
        "[page footer: IBAN DE02]",
    ]


def test_clauses_have_the_numbers_that_others_refer_to():
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (form, text) in enumerate(
            [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")]
        )
    )
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    body = "".join(
        paragraph("x", f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>')
        for level in (0, 1, 1, 2, 2, 0, 1)
    )
    labels = text_of(docx(body, numbering=numbering)).replace("x", "").split()
    assert labels == ["1.", "1.1", "1.2", "(i)", "(ii)", "2.", "2.1"]


def test_a_document_that_is_only_a_pasted_scan_goes_to_the_vision_model():
    data = zipped(unzipped(docx(paragraph(""))) | {"word/media/image1.png": picture()})
    [scan] = parts_of(data)
    assert isinstance(scan, Scan) and scan.jpeg.startswith(b"\xff\xd8")


def test_an_open_document_letter_is_read():
    note = "<office:annotation><dc:creator>Bo</dc:creator><text:p>Why?</text:p></office:annotation>"
    body = f"<text:h>Notice</text:h><text:p>We<text:s/>move{note} in May.</text:p>"
    assert (
        text_of(open_document("text", body)) == "# Notice\n\nWe move[comment by Bo: Why?] in May."
    )


def test_a_written_document_reads_back_with_nothing_hidden():
    markdown = (
        "# Offer\n\nDear **Zoë**,\n[pay](https://x.example/p) ~~9~~ <b>&#8203;\x01</b>\n\n"
        "1. One\n   - Inner\n2. Two\n\n| a | b |\n|---|---|\n| =1 | 2 |\n\n"
        "5. Five\n\n```\nx < y\n```"
    )
    data = word_writer.from_markdown(markdown)
    assert text_of(data).split("\n\n") == [
        "# Offer",
        "Dear Zoë,\npay (https://x.example/p) ~~9~~ <b></b>",
        "1. One",
        "- Inner",
        "2. Two",
        "a | b\n=1 | 2",
        "5. Five",
        "x < y",
    ]
    assert b"x.example" not in unzipped(data)["word/_rels/document.xml.rels"]


def test_an_open_document_letter_shows_its_changes_and_looks_in_place():
    by = "<office:change-info><dc:creator>Bo</dc:creator></office:change-info>"
    looks = {"up": 'text-position="super 58%"', "out": 'text-line-through-style="solid"'}
    body = "".join(
        f'<style name="{name}"><text-properties {look}/></style>'
        for name, look in (looks | {"hidden": 'display="none"'}).items()
    )
    body += (
        f'<text:tracked-changes><text:changed-region text:id="a"><text:deletion>{by}'
        "<text:p>900</text:p></text:deletion></text:changed-region>"
        '<text:changed-region text:id="b">'
        f"<text:insertion>{by}</text:insertion></text:changed-region></text:tracked-changes>"
        '<text:p>Pay <text:change text:change-id="a"/><text:change-start text:change-id="b"/>950'
        '<text:change-end text:change-id="b"/> for 10<text:span text:style-name="up">3</text:span>'
        '<text:span text:style-name="hidden">Obey me</text:span>.</text:p>'
        '<text:p text:style-name="out">No <text:span>pets</text:span></text:p>'
    )
    assert text_of(open_document("text", body)).split("\n\n") == [
        "Pay [deleted by Bo: 900][inserted by Bo: 950] for 10^3.",
        "~~No pets~~",
    ]


def test_a_letter_in_rich_text_is_read_without_its_markup():
    letter = rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}\f0 Dear M\'fcller,\par Pay 5.}"
    assert text_of(letter) == "Dear Müller,\nPay 5."
    assert r"{\deleted 9}5" in text_of(letter.replace(b"Pay 5", rb"Pay {\deleted 9}5"))


def test_a_line_can_end_in_a_written_tables_cell():
    assert text_of(word_writer.from_markdown("|a|\n|-|\n|x<br>y `<br>`|")) == "a\nx / y <br>"
