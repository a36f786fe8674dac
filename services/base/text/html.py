"""Turns HTML into the text that a reader would see, leaving out whatever is hidden."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

MAX_CHARS = 2_000_000
MAX_DEPTH = 200
_UNSEEN = {"head", "script", "style", "template", "title", "svg", "iframe", "object", "noscript"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "hr", "pre", "blockquote"}
_LINES = {"div", "tr", "li", "table", "section", "article", "header", "footer", "dt", "dd"}
_HIDDEN = re.compile(
    r";(display:none|visibility:(hidden|collapse)|opacity:0?(\.0\d*|%)?"
    r"|(left|top|text-indent|margin-left):-\d{3,}\w*|clip:rect\([01][^;]*|transform:scale\(0\));"
)
_COLLAPSED = re.compile(r";(max-)?(height|width):[01](\D\w*)?;")
_NAMED = {"white": "ffffff", "black": "000000"}
_NO_COLOUR = ("none", "inherit", "initial", "unset", "revert", "currentcolor")
_BREAK, _GAP = "\x01", "\x02"  # These stand for a line break and for a blank line.


@dataclass(frozen=True)
class _InheritedStyle:
    """The style that an element inherits from its parent, and may override."""

    tiny: bool = False
    ink: str = "000000"
    paper: str = "ffffff"
    preformatted: bool = False
    whole: bool = False


def to_text(markup: str, *, whole: bool = False) -> str:
    """Returns the visible text.

    `whole` is for content that will be sent on: nothing is hidden or shortened, and images are
    named.
    """
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(re.sub("[\x01\x02]", "", markup[:MAX_CHARS]))
    return (
        _tidy(_render(page.root, _sheet(page), _InheritedStyle(whole=whole), 0))
        if page.root
        else ""
    )


def _render(node: "LexborNode", sheet: dict[int, str], look: _InheritedStyle, depth: int) -> str:
    if node.is_text_node:
        unseen = look.tiny or look.ink in (look.paper, "transparent")
        text = "" if unseen and not look.whole else node.text()
        return text if look.preformatted else re.sub(r"\s+", " ", text)
    if not node.is_element_node or node.tag in _UNSEEN or depth > MAX_DEPTH:
        return ""
    attributes = node.attributes
    style = _compact(f";{sheet.get(node.mem_id, '')};{attributes.get('style') or ''};")
    clipped = "overflow:hidden" in style and _COLLAPSED.search(style)
    if ("hidden" in attributes or _HIDDEN.search(style) or clipped) and not look.whole:
        return ""
    if node.tag == "img" and look.whole:
        return f"[image: {attributes.get('alt') or (attributes.get('src') or '')[:60]}]"
    look = _inherited(look, style, attributes, node.tag)
    inner = "".join([_render(child, sheet, look, depth + 1) for child in node.iter(True)])
    link = attributes.get("href") or ""
    return _wrapped(node.tag, inner, link if look.whole or len(link) <= 200 else f"{link[:200]}…")


def _wrapped(tag: str | None, inner: str, link: str) -> str:
    if tag == "a" and inner.strip() and link.startswith("http") and link not in inner:
        return f"{inner} ({link})"
    if tag == "blockquote":
        inner = "\n".join(f"> {line}" for line in _tidy(inner).split("\n"))
    if tag in _PARAGRAPHS:
        return f"{_GAP}{inner}{_GAP}"
    if tag in _LINES:
        return f"{_BREAK}{'- ' * (tag == 'li')}{inner}{_BREAK}"
    return "\n" if tag == "br" else f"{inner}\t" if tag in ("td", "th") else inner


def _inherited(
    look: _InheritedStyle, style: str, given: dict[str, str | None], tag: str | None
) -> _InheritedStyle:
    for size, unit in re.findall(r"(?<=;)font(?:-size)?:(\d*\.?\d+)([a-z%]*)", style):
        relative = {"em": 0.15, "rem": 0.15, "%": 15}.get(unit)
        still_tiny = look.tiny and unit in ("em", "%")
        look = replace(look, tiny=still_tiny or float(size) <= (relative or 2))
    for ink in filter(None, [given.get("color"), *re.findall(r"(?<=;)color:([^;]+)", style)]):
        look = look if ink in _NO_COLOUR else replace(look, ink=_colour(ink))
    papers = re.findall(r"(?<=;)background(?:-color|-image)?:([^;]+)", style)
    for paper in filter(None, [given.get("bgcolor"), given.get("background"), *papers]):
        look = (
            look if paper in ("transparent", *_NO_COLOUR) else replace(look, paper=_colour(paper))
        )
    return replace(look, preformatted=True) if tag == "pre" else look


def _colour(text: str) -> str:
    text = _compact(text).lstrip("#")
    if rgb := re.fullmatch(r"rgba?\((\d{1,3}),(\d{1,3}),(\d{1,3})(,[\d.]+)?\)", text):
        return (
            "transparent" if rgb[4] == ",0" else "".join(f"{int(n):02x}" for n in rgb.groups()[:3])
        )
    return "".join(c * 2 for c in text) if len(text) == 3 else _NAMED.get(text, text)


def _sheet(page: "LexborHTMLParser") -> dict[int, str]:
    """Returns each element's declarations from `<style>`. Media queries are ignored."""
    from selectolax.lexbor import SelectolaxError

    css = re.sub(r"(?s)/\*.*?(\*/|\Z)|<!--|-->", "", " ".join(s.text() for s in page.css("style")))
    styles: dict[int, str] = {}
    depth, selector = 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", css)[:2000]:
        depth = max(depth + (1 if brace == "{" else -1), 0)
        if brace == "{":
            selector = text.rpartition(";")[2] if depth == 1 else ""
        elif depth == 0 and selector.strip() and "@" not in selector:
            with suppress(SelectolaxError):
                for node in page.css(selector):
                    styles[node.mem_id] = f"{styles.get(node.mem_id, '')[-2000:]};{text}"
    return styles


def _compact(style: str) -> str:
    return re.sub(r"\s+|!\s*important|/\*[^*]*\*/", "", style.lower())


def _tidy(text: str) -> str:
    def separator(found: re.Match[str]) -> str:
        run = found[0]
        lines = max(run.count("\n") + (_BREAK + "\n" in run), 2 * (_GAP in run), _BREAK in run)
        return "\n" * min(lines, 2) or " " + "| " * min(run.count("\t"), 4)

    return re.sub(r"[ \t\n\x01\x02]+", separator, text).strip(" \n|")
