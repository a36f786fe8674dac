import io

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.services.documents.samples import OFFICE, text_of, unzipped, zipped


def test_slides_are_read_with_their_tables_charts_notes_and_comments():
    deck = Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text = "Plan"
    first.shapes.add_textbox(0, 900, 9, 9).text = "Lower"
    first.shapes.add_group_shape().shapes.add_textbox(0, 100, 9, 9).text = "Upper\vline"
    first.notes_slide.notes_text_frame.text = "Say it slowly."
    table = second.shapes.add_table(1, 2, 0, 0, 90, 90).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Rent", "900"
    values = CategoryChartData()
    values.categories = ["Q1", "Q2"]
    values.add_series("Growth", [0.1, 0.25], "0%")
    second.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 90, 90, values)
    second.element.set("show", "0")
    deck.save(out := io.BytesIO())

    parts = unzipped(out.getvalue())

    def add(part, kind, content):
        line = f'<Relationship Id="x" Type="{OFFICE}/{kind}" Target="/ppt/{kind}.xml"/></Rel'
        parts[part] = parts[part].replace(b"</Rel", line.encode())
        parts[f"ppt/{kind}.xml"] = content

    add("ppt/_rels/presentation.xml.rels", "commentAuthors", '<l><cmAuthor id="0" name="Bo"/></l>')
    add(
        "ppt/slides/_rels/slide1.xml.rels",
        "comments",
        '<l><cm authorId="0"><text>No</text></cm></l>',
    )
    types = "[Content_Types].xml"
    parts[types] = parts[types].replace(b"presentation.main", b"slideshow.main")

    assert text_of(zipped(parts)).split("\n\n") == [
        "## Slide 1\nPlan\nUpper\nline\nLower\n[speaker notes: Say it slowly.]\n"
        "[comment by Bo: No]",
        "## Slide 2 (hidden)\nRent | 900\n[chart]\n| Q1 | Q2\nGrowth | 10% | 25%",
    ]
