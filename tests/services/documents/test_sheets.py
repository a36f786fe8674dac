from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gofer.services.base.documents import number_formats, sheet_writer, sheets
from gofer.services.base.documents.sheet_writer import Sheet
from gofer.services.base.errors import GoferError
from tests.services.documents.samples import open_document, table_of, text_of, unzipped, xlsx


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931, "General", "4006381333931"),
        (0.195, "0.0%", "19.5%"),
        (2.675, "0.00", "2.68"),
        (1234, "00000", "01234"),
        (5551234, "000-0000", "555-1234"),
        (1234.5, '#,##0.00\\ "€"', "1,234.50 €"),
        (1234.5, "[$£-809]#,##0.00", "£1,234.50"),
        (-12, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', "-$12.00"),
        (-3, "0;[Red]0", "-3"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (2_500_000, "#,##0,", "2,500,000"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1.5"),
        (7, 'General" kg"', "7 kg"),
        (-5, '0.00" CR";[Red]\\(0.00\\)" DR"', "-5.00 DR"),
        (date(2027, 2, 1), "m/d/yy", "2027-02-01"),
        (datetime(2027, 2, 1, 9, 30), "d.m.yyyy h:mm", "2027-02-01 09:30"),
        (timedelta(hours=37, minutes=30), "[h]:mm", "37:30:00"),
        (True, "General", "TRUE"),
    ],
)
def test_a_value_is_read_as_it_is_shown(value, code, shown):
    data = xlsx(lambda book, sheet: sheet.write("C3", value, book.add_format({"num_format": code})))
    assert text_of(data) == f"## Sheet: First\n{shown}"


@given(st.floats(), st.text('0#?,.%;"\\[]$_*E+-/ dmk€', max_size=12))
def test_no_format_code_breaks_the_reading(number, code):
    assert isinstance(number_formats.shown(number, code), str)


def budget(book, sheet):
    money = book.add_format({"num_format": "$#,##0.00"})
    sheet.write("A1", "Budget 2027")
    sheet.write_row("A3", ["Room", "Item", "Cost"])
    sheet.merge_range("A4:A5", "Kitchen")
    sheet.write("B4", "Oven", book.add_format({"font_strikeout": True}))
    sheet.write_url("B5", "https://shop.example/sink", string="Sink")
    sheet.write_column("C4", [1200.456, 80], money)
    sheet.write_row("A6", ["All", "Total"])
    sheet.write_formula("C6", "=SUM(C4:C5)", money, 1280.456)
    sheet.write_comment("C5", "Ask Bo", {"author": "Ana"})
    sheet.set_row(4, options={"hidden": True})
    other = book.add_worksheet("Rates")
    other.write_row("A1", ["Rate", "Next"])
    other.write_formula("A2", "=1/0", value="#DIV/0!")
    other.write_formula("B2", "=A2*2", value="")
    other.hide()


def test_every_sheet_is_read_with_all_that_it_shows():
    assert text_of(xlsx(budget)).splitlines() == [
        "## Sheet: First",
        "Budget 2027",
        "",
        "Room | Item | Cost",
        "Kitchen | ~~Oven~~ | $1,200.46",
        "| Sink (https://shop.example/sink) | $80.00",
        "All | Total | $1,280.46",
        "[These rows are hidden or filtered out in the sheet, but were read: 5]",
        "[comment on C5 by Ana: Ask Bo]",
        "",
        "## Sheet: Rates (hidden)",
        "Rate | Next",
        "#DIV/0! | [not calculated: =A2*2]",
    ]


def test_a_sheet_is_read_as_a_table():
    data = xlsx(budget)
    table = table_of(data)
    assert [list(row.values()) for row in table.rows] == [
        ["Kitchen", "Oven", "$1200.46"],
        ["Kitchen", "Sink", "$80.00"],
    ]
    assert table.total == {"Room": "All", "Item": "Total", "Cost": "$1280.46"}
    assert (table.columns, table.sheets) == (["Room", "Item", "Cost"], ["First", "Rates"])
    said = " ".join(table.remarks)
    assert all(part in said for part in ("Budget 2027", "struck out: B4", "Only its sheet “First”"))
    assert table_of(data, exact=True).rows[0]["Cost"] == "1200.456"
    assert table_of(data, sheet="rates").columns == ["Rate", "Next"]
    with pytest.raises(GoferError, match="It has: First, Rates"):
        table_of(data, sheet="Third")


def test_a_cover_sheet_of_notes_is_not_taken_for_the_table():
    def fill(book, cover):
        cover.write_column("A1", ["Exported from the shop", "on Monday"])
        data = book.add_worksheet("Data")
        data.write_row("A1", ["Item", "Sum"])
        data.write_row("A2", ["Tea", 3])

    assert table_of(xlsx(fill)).rows == [{"Item": "Tea", "Sum": "3"}]


def test_an_open_document_sheet_is_read_as_shown():
    def cell(kind, value, text, more=""):
        given = f'office:value-type="{kind}" office:{"date-" * (kind == "date")}value="{value}"'
        return f"<table:table-cell {given}>{more}<text:p>{text}</text:p></table:table-cell>"

    note = "<office:annotation><dc:creator>Bo</dc:creator><text:p>Paid</text:p></office:annotation>"
    values = cell("date", "2027-02-01", "01.02.27") + cell("percentage", 0.19, "19 %")
    values += cell("currency", -1234.5, "-1.234,50 €", note)
    values += cell("float", 0, "#DIV/0!") + cell("float", 1, "TRUE")
    empty = '<table:table-cell table:number-columns-repeated="1024"/>'
    data = open_document(
        "spreadsheet",
        f'<table:table table:name="Kasse"><table:table-row>{values}{empty}</table:table-row>'
        f'<table:table-row table:number-rows-repeated="1048575">{empty}</table:table-row>'
        "</table:table>",
    )
    assert text_of(data).splitlines() == [
        "## Sheet: Kasse",
        "2027-02-01 | 19 % | -1.234,50 € | #DIV/0! | TRUE",
        "[comment on C1 by Bo: Paid]",
    ]
    [row] = table_of(data, header=False).rows
    assert list(row.values()) == ["2027-02-01", "19 %", "-1234.50 €", "#DIV/0!", "TRUE"]


def test_an_open_document_sheet_keeps_signs_durations_links_and_merged_labels():
    def row(*cells):
        inside = (
            f"<table:table-cell {a}><text:p>{t}</text:p></table:table-cell>" for a, t in cells
        )
        return f"<table:table-row>{''.join(inside)}</table:table-row>"

    label = 'office:value-type="string" table:number-rows-spanned="2"'
    rows = row(
        (label, '<text:a href="https://x.example">Tea</text:a>'),
        ('office:value-type="float" office:value="-3"', "3"),  # It is shown in red.
    ) + row(("", ""), ('office:value-type="time" office:time-value="PT37H30M00S"', "37:30"))
    data = open_document("spreadsheet", f'<table:table table:name="S">{rows}</table:table>')
    assert text_of(data) == "## Sheet: S\nTea (https://x.example) | -3\n| 37:30"
    found = [list(one.values()) for one in table_of(data, header=False).rows]
    assert found == [["Tea", "-3"], ["Tea", "37:30"]]


TEXTS = ["=1+1", "{=A1}", "+44 20 7946", "@SUM(A1)", "007", "https://x.example", "<r><t>x</t></r>"]


def test_written_text_stays_text_and_numbers_stay_numbers():
    rows = [[text, -1.5] for text in TEXTS] + [[4111111111111111111, 2]]
    data = sheet_writer.as_xlsx([Sheet("a/b", ["=Text", "Sum"], rows)] * 2)
    table = table_of(data)
    assert [row["=Text"] for row in table.rows] == [*TEXTS, "4111111111111111111"]
    assert table.sheets == ["a b", "a b 2"]
    page = unzipped(data)["xl/worksheets/sheet1.xml"]
    assert b"<f" not in page and b"hyperlink" not in page and b'<c r="B2"><v>-1.5</v>' in page


def test_a_columns_format_makes_dates_and_numbers_of_plain_text():
    formats = {"Day": "dd.mm.yyyy", "Sum": "0.00"}
    rows = [["2027-02-01", "12.5"], ["soon", "=1"]]
    data = sheet_writer.as_xlsx([Sheet("S", ["Day", "Sum"], rows, formats)])
    assert text_of(data) == "## Sheet: S\nDay | Sum\n2027-02-01 | 12.50\nsoon | =1"
    assert b"<v>46419</v>" in unzipped(data)["xl/worksheets/sheet1.xml"]


def test_a_cell_that_excel_would_cut_is_refused():
    with pytest.raises(GoferError, match="Nothing was written: a cell of row 1 has over 32,767"):
        sheet_writer.as_xlsx([Sheet("S", ["a"], [["x" * 40_000]])])


def test_zeros_that_only_stand_in_for_results_are_not_taken_for_them():
    def fill(result):
        return lambda _, s: (s.write_row(0, 0, [2, "=A1-2"]), s.write("C1", "=A1*2", None, result))

    assert "2 | [not calculated: =A1-2] | [not calculated: =A1*2]" in text_of(xlsx(fill(0)))
    assert "2 | 0 | 4" in text_of(xlsx(fill(4)))


@pytest.mark.parametrize(("shown", "read"), [("0,00 €", "0.00 €"), ("0.0%", "0.0%"), ("00", "00")])
def test_a_zero_in_an_open_sheet_keeps_its_point(shown, read):
    assert sheets._rewritten(shown, 0, grouped=False) == read
