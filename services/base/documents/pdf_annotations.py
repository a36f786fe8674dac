"""Reads what lies on top of a PDF's pages: a form's answers, typed text, comments and links."""

from collections.abc import Callable, Iterator
from typing import Any
from xml.etree import ElementTree

from pypdf import PageObject, PdfReader

from gofer.services.base.documents.document import remark
from gofer.services.base.text import textfile

Box = tuple[float, float, float, float]  # Its left, bottom, right and top.
TextIn = Callable[[float, float, float, float], str]  # This gives the page's text in a box.
HEADING = "Form fields:"
LABEL_CHARS = 100
LINE_POINTS = 1000  # No line of a usual page is longer.
_HIDDEN = 2 | 32  # An annotation's flags Hidden and NoView.
_PASSWORD, _RADIO, _PUSH_BUTTON = 1 << 13, 1 << 15, 1 << 16
_MARKS = {"/Highlight": "highlighted", "/Underline": "underlined", "/StrikeOut": "struck out"}


def on_page(page: PageObject, text_in: TextIn) -> str:
    found: list[Any] = [each.get_object() for each in page.annotations or []]
    shown = [one for one in found if one and "/Rect" in one and not _number(one, "/F") & _HIDDEN]
    entries = [one for one in shown if one.get("/Subtype") in ("/Widget", "/FreeText")]
    boxes, answers, remarks = list(map(_box, entries)), [], []
    for one, box in zip(entries, boxes, strict=True):
        place = _place(box, boxes, text_in)
        if one["/Subtype"] == "/FreeText":  # People fill in a form that has no fields in this way.
            remarks.append(
                remark(f"typed {place or 'on the page'}", None, _text(one.get("/Contents")))
            )
        elif answer := _answer(one):
            name = _text(_inherited(one, "/TU") or _inherited(one, "/T"))
            answers.append(f"- {name} ({place}): {answer}" if place else f"- {name}: {answer}")
    remarks += dict.fromkeys(line for one in shown for line in _remarks(one, text_in))
    return "\n".join([*[HEADING] * bool(answers), *answers, *remarks])


def xfa_answers(file: PdfReader) -> str:
    """A form that is laid out as it opens keeps its answers apart from its pages."""
    if not (data := (file.xfa or {}).get("datasets")):
        return ""
    leaves = [one for one in ElementTree.fromstring(data).iterfind("{*}data//*") if one.text]
    lines = [f"- {one.tag.rpartition('}')[2]}: {one.text}" for one in leaves if not len(one)]
    return "\n".join([HEADING, *lines]) if lines else ""


def _answer(widget: Any) -> str:
    kind, flags = _inherited(widget, "/FT"), _number(widget, "/Ff")
    value = _inherited(widget, "/V")
    if kind == "/Btn" and flags & _PUSH_BUTTON:
        return ""
    if kind == "/Btn":
        state = _text(widget.get("/AS") or value).removeprefix("/")
        answer = "not ticked" if state in ("", "Off") else "ticked"
        is_choice = answer == "ticked" and (flags & _RADIO or state not in ("Yes", "On", "1"))
        answer += f" ({state})" if is_choice else ""
    elif kind == "/Sig":
        answer = f"signed {_text(value.get('/Name'))}".strip() if value else ""
    elif kind == "/Tx" and flags & _PASSWORD:
        answer = "(a password)" if value else ""
    else:
        options = [one.get_object() for one in _inherited(widget, "/Opt") or []]
        shown = {_text(one[0]): _text(one[-1]) for one in options if isinstance(one, list)}
        chosen = map(_text, value if isinstance(value, list) else [value])
        answer = ", ".join(shown.get(one, one) for one in chosen)
    return answer or "(empty)"


def _place(box: Box, others: list[Box], text_in: TextIn) -> str:
    """Tells a field by the words around it, since its own name is often one like Text7."""
    left, bottom, right, top = box
    low, high = max(bottom, top - 24) + 2, top - 2
    beside = [one for one in others if one[1] < high and one[3] > low]
    start = max((one[2] for one in beside if one[2] <= left), default=left - LINE_POINTS)
    end = min((one[0] for one in beside if one[0] >= right), default=right + LINE_POINTS)

    def words(*area: float) -> str:
        return " ".join(text_in(*area).split()).strip(" :_.")

    found = {
        "after": words(start, low, left, high)[-LABEL_CHARS:],
        "before": words(right, low, end, high)[:LABEL_CHARS],
    }
    if not any(found.values()):
        found["under"] = words(left, top, right, top + 12)[:LABEL_CHARS]
    return ", ".join(f"{where} “{label}”" for where, label in found.items() if label)


def _remarks(annotation: Any, text_in: TextIn) -> Iterator[str]:
    kind, said = annotation.get("/Subtype"), _text(annotation.get("/Contents"))
    author = _text(annotation.get("/T"))
    if kind == "/Link":
        address = _text(annotation["/A"].get("/URI")) if "/A" in annotation else ""
        words = " ".join(text_in(*_box(annotation)).split()) if address else ""
        if address.removeprefix("mailto:").rstrip("/") not in words:
            yield f"[link “{words}”: {address}]" if words else f"[link: {address}]"
    elif kind == "/Ink":
        yield "[handwriting or a drawing]"
    elif kind not in ("/Widget", "/FreeText", "/Popup"):
        if kind in _MARKS:
            yield remark(_MARKS[kind], author, _marked(annotation, text_in))
        if said:
            yield remark("comment", author, said)


def _marked(annotation: Any, text_in: TextIn) -> str:
    """A mark that runs over lines has four corners for each."""
    points = [float(one) for one in _inherited(annotation, "/QuadPoints") or []]
    lines = [
        (points[n : n + 8 : 2], points[n + 1 : n + 8 : 2]) for n in range(0, len(points) - 7, 8)
    ]
    boxes = [(min(xs), min(ys), max(xs), max(ys)) for xs, ys in lines] or [_box(annotation)]
    return " ".join(word for box in boxes for word in text_in(*box).split())


def _number(field: Any, key: str) -> int:
    return int(_inherited(field, key) or 0)


def _box(annotation: Any) -> Box:
    x1, y1, x2, y2 = (float(one.get_object()) for one in annotation["/Rect"])
    return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)


def _inherited(field: Any, key: str) -> Any:
    for _ in range(20):  # A damaged file's fields may be their own parents.
        if key in field:
            return field[key]
        if "/Parent" not in field:
            break
        field = field["/Parent"]
    return None


def _text(value: Any) -> str:
    value = value.get_object() if hasattr(value, "get_object") else value
    value = value.get_data() if hasattr(value, "get_data") else value
    text = textfile.lenient(value) if isinstance(value, bytes) else value
    return " / ".join(str(text).strip().splitlines()) if isinstance(text, str | int | float) else ""
