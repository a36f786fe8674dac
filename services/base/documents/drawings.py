"""Reads the charts, diagrams and text boxes that Word, Excel and PowerPoint have in common."""

from xml.etree.ElementTree import Element

from gofer.services.base.documents import number_formats
from gofer.services.base.documents.document import row_line
from gofer.services.base.documents.package import value_of


def text(drawing: Element) -> str:
    lines = ("".join(run.text or "" for run in one.iter("t")) for one in drawing.iter("p"))
    return "\n".join(filter(str.strip, lines))


def diagram(data: Element) -> str:
    return f"[diagram: {'; '.join(text(data).splitlines())}]"


def chart(space: Element) -> str:
    """A chart's titles, and the values that were saved with it, as a table."""
    titles = ", ".join(filter(None, map(text, space.iter("title"))))
    rows: list[list[str]] = []
    labelled: list[str] = []
    for series in space.iter("ser"):
        labels = _points(series, "cat") or _points(series, "xVal")
        if labels != labelled:
            rows.append(["", *(labelled := labels)])
        name = series.findtext("tx//v") or ""
        rows.append([name, *(_points(series, "val") or _points(series, "yVal"))])
    return "\n".join([f"[chart: {titles}]" if titles else "[chart]", *map(row_line, rows)])


def _points(series: Element, role: str) -> list[str]:
    if (data := series.find(role)) is None:
        return []
    code = data.findtext(".//formatCode")
    level = data.find(".//lvl")  # Of grouped categories, the first level is the innermost.
    points = (data if level is None else level).iter("pt")
    found = {int(one.get("idx", 0)): one.findtext("v") or "" for one in points}
    count = min(int(value_of(data, ".//ptCount") or len(found)), 2 * len(found) + 100)
    values = [found.get(index, "") for index in range(count)]
    return [number_formats.saved(value, code) for value in values] if code else values
