"""Reads a PowerPoint file slide by slide, with its tables, charts, speaker notes and comments."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from pptx.package import Package as Presentation
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from gofer.services.base.documents import drawings
from gofer.services.base.documents.document import Source, linked, remark, row_line
from gofer.services.base.documents.package import Package


def read(source: Source, package: Package) -> str:
    # `pptx.Presentation` would refuse a slide show or a template, which are the same inside.
    opened: Any = Presentation.open(io.BytesIO(source.data))
    slides = opened.main_document_part.presentation
    # The names are taken first, since the library renames the parts when it lists the slides.
    parts = package.relationships(package.main_part)
    names = [
        parts[one.attrib["r:id"]].target
        for one in package.xml(package.main_part).iterfind("sldIdLst/sldId")
    ]
    lists = (package.related_xml(package.main_part, kind) for kind in ("commentAuthors", "authors"))
    authors = {one.get("id"): one.get("name") for people in lists for one in people}
    blocks = []
    for number, (slide, part) in enumerate(zip(slides.slides, names, strict=True), 1):
        is_hidden = slide.element.get("show") in ("0", "false")
        lines = [f"## Slide {number}" + " (hidden)" * is_hidden, *_shapes(slide.shapes)]
        lines += (drawings.chart(package.xml(one)) for one in package.related(part, "chart"))
        lines += (
            drawings.diagram(package.xml(one)) for one in package.related(part, "diagramData")
        )
        if slide.has_notes_slide and (notes := _text(slide.notes_slide.notes_text_frame)):
            lines.append(remark("speaker notes", None, notes))
        lines += _comments(package, part, authors)
        blocks.append("\n".join(filter(None, lines)))
    return "\n\n".join(blocks)


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    """The title comes first, and then the rest from the top of the slide down."""

    def place(shape: Any) -> tuple[bool, int, int]:
        is_title = shape.is_placeholder and shape.placeholder_format.idx == 0
        return not is_title, shape.top or 0, shape.left or 0

    for shape in sorted(shapes, key=place):
        about: Any = next(iter(shape.element.xpath("./*/p:cNvPr")), {})
        if about.get("hidden") in ("1", "true"):
            continue
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif isinstance(shape, GraphicFrame) and shape.has_table:
            for row in shape.table.rows:
                yield row_line([_text(cell.text_frame) for cell in row.cells])
        elif isinstance(shape, Picture):
            described = " ".join(about.get("descr", "").split())
            yield remark("picture", None, described) if described else "[picture]"
        elif shape.has_text_frame:
            yield _text(shape.text_frame)


def _text(frame: Any) -> str:
    lines = []
    for paragraph in frame.paragraphs if frame is not None else []:
        runs = {run._r: run for run in paragraph.runs}
        pieces = paragraph._p.content_children  # These include line breaks and fields.
        text = "".join(_run(runs[one]) if one in runs else one.text for one in pieces)
        if text := text.replace("\v", "\n").replace("~~~~", "").strip():
            lines.append("  " * paragraph.level + text)
    return "\n".join(lines)


def _run(run: Any) -> str:
    is_struck = run.font._rPr.get("strike", "noStrike") != "noStrike"
    link = run.font._rPr.hlinkClick
    is_address = link is not None and link.rId and not link.action
    text = f"~~{run.text}~~" if is_struck else run.text
    return linked(text, run.hyperlink.address if is_address else None)


def _comments(package: Package, slide: str, authors: dict[str | None, str | None]) -> Iterator[str]:
    for part in package.related(slide, "comments"):
        for comment in package.xml(part).iter("cm"):
            for one in [comment, *comment.iter("reply")]:
                said = one.findtext("text") or " ".join(map(drawings.text, one.iterfind("txBody")))
                yield remark("comment", authors.get(one.get("authorId")), said)
