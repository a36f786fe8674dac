"""Writes Markdown as a Word file. It holds no field, macro, picture or hidden address."""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING, Any

from gofer.services.base.documents.document import linked
from gofer.services.base.text import visible

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

LIST_LEVELS = 3  # Word's own styles go no deeper.
_BREAK = re.compile(r"<br ?/?>")  # Markdown has no other way to end a line in a table's cell.
_LOOKS = {"strong": "bold", "em": "italic", "s": "strike"}


def from_markdown(markdown: str) -> bytes:
    import docx
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    tokens = parser.enable(["table", "strikethrough"]).parse(visible.characters(markdown))
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    _add_blocks(document, SyntaxTreeNode(tokens).children)
    document.save(out := io.BytesIO())
    return out.getvalue()


def _add_blocks(
    document: Any, nodes: list[SyntaxTreeNode], style: str | None = None, depth: int = 0
) -> None:
    for node in nodes:
        if node.type == "heading":
            _add_text(document.add_heading(level=int(node.tag[1])), node)
        elif node.type == "paragraph":
            _add_text(document.add_paragraph(style=style), node)
        elif node.type in ("bullet_list", "ordered_list"):
            _add_list(document, node, depth + 1)
        elif node.type == "table":
            _add_table(document, [row for part in node.children for row in part.children])
        elif node.type == "blockquote":
            _add_blocks(document, node.children, "Quote", depth)
        elif node.type == "hr":
            document.add_paragraph("* * *")
        else:
            document.add_paragraph().add_run(node.content.rstrip("\n")).font.name = "Courier New"


def _add_list(document: Any, node: SyntaxTreeNode, depth: int) -> None:
    level = f" {min(depth, LIST_LEVELS)}" if depth > 1 else ""
    is_numbered = node.type == "ordered_list"
    style = document.styles[f"List {'Number' if is_numbered else 'Bullet'}{level}"]
    # Each list needs a count of its own, or it would go on from the last one.
    numbering = document.part.numbering_part.element
    scheme = numbering.num_having_numId(style.element.pPr.numPr.numId.val).abstractNumId.val
    count = numbering.add_num(scheme)
    count.add_lvlOverride(0).add_startOverride(int(node.attrs.get("start", 1)))
    for item in node.children:
        paragraph, rest = document.add_paragraph(style=style), item.children
        paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = count.numId
        if rest and rest[0].type == "paragraph":
            _add_text(paragraph, rest[0])
            rest = rest[1:]
        _add_blocks(document, rest, f"List Continue{level}", depth)


def _add_table(document: Any, rows: list[SyntaxTreeNode]) -> None:
    table = document.add_table(0, len(rows[0].children), "Table Grid")
    for row in rows:
        for cell, node in zip(table.add_row().cells, row.children, strict=True):
            _add_text(cell.paragraphs[0], node, ("bold",) if node.type == "th" else ())
    document.add_paragraph()  # Word would join two tables that touch.


def _add_text(paragraph: Any, parent: SyntaxTreeNode, looks: tuple[str, ...] = ()) -> None:
    for node in parent.children:
        if node.children:
            _add_text(
                paragraph, node, (*looks, _LOOKS[node.type]) if node.type in _LOOKS else looks
            )
        else:
            # A line that ends in a letter or an address is meant to end there. An entity such as
            # &#8203; has become a character only now.
            is_break = node.type in ("softbreak", "hardbreak")
            text = "\n" if is_break else visible.characters(node.content)
            run = paragraph.add_run(_BREAK.sub("\n", text) if node.type == "text" else text)
            for look in looks:
                setattr(run.font, look, True)
        if node.type in ("link", "image"):
            address = node.attrs.get("href") or node.attrs.get("src") or ""
            words = "".join(one.content for one in node.walk() if one.type == "text") or "link"
            paragraph.add_run(linked(words, str(address)).removeprefix(words))
