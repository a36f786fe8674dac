"""Reads the little of CSS that decides whether text is seen, and what its look tells a reader."""

import colorsys
import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

# What some declarations do, by the name of each effect. An important one's name begins with "!".
Effects = dict[str, str]

MAX_QUERIES = 1000  # This many selectors may each cost a pass over the whole page.
MAX_SCOPES = 8
SCREEN_WIDTH = 800  # A mail is read as in a window that is this many pixels wide.
_HIDING = re.compile(
    r"opacity:0?(\.0\d*|%)?|transform:scale\(0\)|clip:rect\([01].*"
    r"|(left|top|text-indent):-\d{3}\w*|margin-left:-([3-9]\d\d|\d{4})\w*"
)
_DISPLAY = re.compile(r"none|inline|(inline-)?(block|flex|grid|table)|table-(row|cell)|list-item")
_COLLAPSED = re.compile(r"(max-)?(height|width):(0(\.0*)?([a-z]+|%)?|[01](\.\d+)?(p[xt])?)")
# A font is tiny up to about two pixels.
_TINY = {"em": 0.15, "rem": 0.15, "%": 15, "ex": 0.3, "ch": 0.3, "vw": 0.25, "vh": 0.25}
_TINY |= {"in": 0.02, "cm": 0.05, "mm": 0.5, "pc": 0.15}
_SIZE = re.compile(r"(\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})([a-z%]*)")
_SIZE_WORD = re.compile(r"(x{1,3}-)?(small|medium|large)|initial|(calc|clamp|max|var)\(.*[1-9].*")
_NO_COLOUR = ("", "none", "inherit", "initial", "unset", "revert", "currentcolor")
_NAMED = {
    **{"white": "ffffff", "black": "000000", "windowtext": "000000", "red": "ff0000"},
    **{"green": "008000", "lime": "00ff00", "blue": "0000ff", "navy": "000080"},
    **{"yellow": "ffff00", "orange": "ffa500", "purple": "800080", "maroon": "800000"},
    **{"darkred": "8b0000", "crimson": "dc143c", "fuchsia": "ff00ff", "aqua": "00ffff"},
}
_HUES = {15: "red", 45: "orange", 70: "yellow", 170: "green", 260: "blue", 335: "purple"}
_NAME = r"[.#]?[A-Za-z_][\w-]*"


@lru_cache(256)
def effects_of(declarations: str) -> Effects:
    """The result is shared, so it must not be changed."""
    found: Effects = {}
    for declaration in re.sub(r"/\*[^*]*\*/", "", declarations.lower()).split(";"):
        plain, mark, _ = declaration.partition("!")
        found |= {mark + name: value for name, value in _effect(plain).items() if value}
    return found


def settled(effects: Effects) -> Effects:
    """The effects that hold, once the important ones have replaced the others."""
    return effects | {name[1:]: value for name, value in effects.items() if name[0] == "!"}


def _effect(declaration: str) -> dict[str, str | None]:
    compact = "".join(declaration.split())
    name, _, value = compact.partition(":")
    spaced = declaration.partition(":")[2]  # Spaces may be all that parts a colour's channels.
    if _HIDING.fullmatch(compact):
        return {"hidden": "yes"}
    if _COLLAPSED.fullmatch(compact):
        return {"collapsed": "yes"}
    match name:
        case "overflow" | "overflow-x" | "overflow-y" if value == "hidden":
            return {"clipped": "yes"}
        case "display" if _DISPLAY.fullmatch(value):
            return {name: value}
        case "visibility" if value in ("visible", "hidden", "collapse"):
            return {name: value}
        case "font-size":
            return {"size": _size(value)}
        case "font":  # A style and a weight may come before the size.
            words = re.split(r"[\s/]+", declaration.partition(":")[2])
            sizes = (_size(word) for word in words if not re.fullmatch("[1-9]00", word))
            return {"size": next(filter(None, sizes), None)}
        case "font-family":
            return {"face": face(value)}
        case "color":
            is_inherited = value in ("inherit", "unset", "currentcolor")
            return {"ink": "inherit" if is_inherited else colour(spaced)}
        case "background" | "background-color" | "background-image" if value != "transparent":
            return {"paper": colour(spaced)}
        case "text-decoration" | "text-decoration-line":
            return {"decoration": value}
        case "font-weight" | "font-style" | "white-space" | "vertical-align":
            return {name: value}
    return {}


def face(family: str) -> str:
    """The first font in a list of them."""
    return family.partition(",")[0].strip("\"' ").lower()


def _size(value: str) -> str | None:
    """Whether text of this size is "tiny", "legible", or as legible as its parent's."""
    if size := _SIZE.match(value):
        if float(size[1]) <= _TINY.get(size[2], 2):
            return "tiny"
        return "relative" if size[2] in ("em", "ex", "ch", "%") else "legible"
    return "legible" if _SIZE_WORD.fullmatch(value[:100]) else None


@lru_cache(256)
def is_invisible(ink: str, paper: str) -> bool:
    """Whether the eye cannot tell text of one colour from a background of the other."""
    if not re.fullmatch("[0-9a-f]{6} [0-9a-f]{6}", f"{ink} {paper}"):
        return ink in (paper, "transparent")
    pairs = zip(bytes.fromhex(ink), bytes.fromhex(paper), strict=True)
    return all(abs(one - other) < 8 for one, other in pairs)


def colour(text: str) -> str | None:
    """A colour as six hexadecimal digits where that is known, or None if it sets none."""
    text = text.lower().strip().lstrip("#")
    if text in _NO_COLOUR:
        return None
    if written := re.fullmatch(r"(rgb|hsl)a? ?\(([^()]{5,80})\)", text):
        with suppress(ValueError):
            return _from_function(written[1], re.split(r"[\s,/]+", written[2].strip()))
    text = "".join(text.split())
    return _NAMED.get(text) or ("".join(c * 2 for c in text) if len(text) == 3 else text)


def _from_function(name: str, parts: list[str]) -> str:
    """Reads the three channels of `rgb()` or `hsl()`, and the opacity that may follow them."""

    def share(part: str, whole: int) -> float:
        value = float(part.removesuffix("%").removesuffix("deg"))
        return min(1, max(0, value / (100 if part.endswith("%") else whole)))

    first, second, third, *opacity = parts
    if opacity and not share(opacity[0], 1):
        return "transparent"
    channels = share(first, 255), share(second, 255), share(third, 255)
    if name == "hsl":
        channels = colorsys.hls_to_rgb(share(first, 360), share(third, 100), share(second, 100))
    return bytes(round(255 * channel) for channel in channels).hex()


@lru_cache(256)
def hue(digits: str) -> str | None:
    """What a reader would call a colour. Black, white and greys have no hue."""
    if not re.fullmatch("[0-9a-f]{6}", digits):
        return None
    angle, saturation, value = colorsys.rgb_to_hsv(*(n / 255 for n in bytes.fromhex(digits)))
    if saturation < 0.2 or value < 0.25:
        return None
    return next((name for limit, name in _HUES.items() if angle * 360 < limit), "red")


def from_sheets(page: "LexborHTMLParser") -> dict[int, Effects]:
    """What the page's `<style>` elements do to each element, by its `mem_id`.

    Rules are applied from the strongest, and each only to the elements that no stronger rule has
    settled. That keeps many rules for the same elements as cheap as one.
    """
    from selectolax.lexbor import SelectolaxError

    sheets = [one for one in page.css("style") if _holds(one.attributes.get("media") or "all")]
    if not (rules := _rules(" ".join(sheet.text() for sheet in sheets))):
        return {}
    rules.sort(key=lambda rule: _specificity(rule[0]))
    nodes = {node.mem_id: node for node in page.css("*")}
    index, top = _elements_by_name(nodes), next(iter(nodes.values()))
    styles: dict[int, Effects] = defaultdict(dict)
    unsettled: dict[tuple[str, str], set[int]] = {}
    queries = 0
    for selector, effects in reversed(rules):
        names = _required_names(selector)
        if not all(name in index for name in names):
            continue
        waiting = {}
        for effect in effects:
            if (key := (names[-1], effect)) not in unsettled:
                unsettled[key] = set(index[names[-1]])
            if unsettled[key]:
                waiting[effect] = unsettled[key]
        # Whether case counts depends on the page, so a name that it spells otherwise is looked up.
        is_one_name = len(index.get(f"={selector}", ())) == len(index[names[-1]])
        matched = index[names[-1]] if is_one_name else set()
        if waiting and not is_one_name:
            scopes = _scopes(selector, names, index)
            queries += not scopes
            roots = [nodes[one] for one in scopes] or [top] * (queries <= MAX_QUERIES)
            with suppress(SelectolaxError):
                matched = {node.mem_id for root in roots for node in root.css(selector)}
        for effect, elements in waiting.items():
            for element in (reached := elements & matched):
                styles[element].setdefault(effect, effects[effect])
            elements -= reached
    return styles


def _rules(sheet: str) -> list[tuple[str, Effects]]:
    """The selectors whose declarations have any effect on a screen, in order."""
    sheet = re.sub(r"(?s)/\*.*?(\*/|\Z)|<!--|-->", "", sheet)
    rules, depth, selectors = [], 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", sheet):
        opening = text.rpartition(";")[2].strip()
        if brace == "{" and not depth and opening[:6].lower() == "@media" and _holds(opening[6:]):
            continue  # The rules inside it count as if they stood outside.
        depth = max(depth + (1 if brace == "{" else -1), 0)
        if brace == "{":
            selectors = opening if depth == 1 else ""
        elif depth == 0 and selectors and "@" not in selectors:
            is_simple = not re.search(r"[(\[\\]", selectors)
            listed = selectors.split(",") if is_simple else [selectors]
            if effects := effects_of(text):
                rules += [(selector.strip(), effects) for selector in listed]
            selectors = ""
    return rules


def _holds(media: str) -> bool:
    """Whether a media query is true of an ordinary screen. One that asks for more is not."""

    def is_met(term: str) -> bool:
        if width := re.fullmatch(r"\((min|max)-(?:device-)?width:(\d{1,5})px\)", term):
            return (int(width[2]) <= SCREEN_WIDTH) == (width[1] == "min")
        return term.removeprefix("only") in ("screen", "all")

    queries = "".join(media.lower().split()).split(",")
    return any(all(map(is_met, query.split("and"))) for query in queries)


def _specificity(selector: str) -> tuple[int, int, int]:
    tags = re.findall(r"(?<![^\s>+~])[A-Za-z]", selector)
    return selector.count("#"), len(re.findall(r"[.\[:]", selector)), len(tags)


def _required_names(selector: str) -> list[str]:
    """Names that a page must have for a selector to match. The last is on each matched element."""
    if re.search(r"[^\w\s.#>+~*-]", selector):
        # Only a name that stands before any bracket or colon is certain to be needed.
        start = re.match(rf"({_NAME})[:\[][^\s,>+~]*\Z", selector)
        return [start[1].lower() if start and "\\" not in selector else "*"]
    steps = re.split(r"[\s>+~]+", selector.lower())
    names = [re.findall(r"[.#]?[\w-]+", step) or ["*"] for step in steps]
    return [name for step in names for name in step]


def _scopes(selector: str, names: list[str], index: dict[str, set[int]]) -> set[int]:
    """A few elements that hold every match of a selector, or none if the whole page may."""
    if re.search(r"[^\w\s.#>*-]", selector):
        return set()
    rarest = min(
        (index[name] for name in reversed(names) if name[0] in ".#"), key=len, default=set[int]()
    )
    return rarest if len(rarest) <= MAX_SCOPES else set()


def _elements_by_name(nodes: dict[int, "LexborNode"]) -> dict[str, set[int]]:
    """The elements by "*", tag, class and id: in lower case, and as written after a "="."""
    index: dict[str, set[int]] = defaultdict(set)
    for node in nodes.values():
        given = node.attributes
        names = ["*", node.tag or "", f"#{given.get('id')}"]
        for name in (*names, *(f".{one}" for one in (given.get("class") or "").split())):
            index[name.lower()].add(node.mem_id)
            index[f"={name}"].add(node.mem_id)
    return index
