"""Works out the numbers of a Word file's lists and clauses, which the file does not hold."""

import re
from xml.etree.ElementTree import Element

from gofer.services.base.documents.package import is_on, value_of

_ROMAN = [
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
]  # fmt: skip


class ListNumbers:
    def __init__(self, numbering: Element) -> None:
        self._lists = {one.get("numId"): one for one in numbering.iterfind("num")}
        self._schemes = {one.get("abstractNumId"): one for one in numbering.iterfind("abstractNum")}
        self._by_style = {value_of(one, "styleLink"): one for one in self._schemes.values()}
        self._counts: dict[Element, dict[int, int]] = {}  # Lists of one scheme count on together.
        self._begun: set[tuple[str, int]] = set()

    def next(self, list_id: str, level: int) -> str:
        """Counts a paragraph, and returns its label, such as "4.2" or "-"."""
        own = self._lists.get(list_id)
        if own is None or (scheme := self._schemes.get(value_of(own, "abstractNumId"))) is None:
            return ""
        if style := value_of(scheme, "numStyleLink"):
            scheme = self._by_style.get(style, scheme)
        levels = {int(one.get("ilvl", 0)): one for one in [*scheme.iter("lvl"), *own.iter("lvl")]}
        if (definition := levels.get(level)) is None:
            return ""
        starts = {n: int(value_of(one, "start") or 0) for n, one in levels.items()}
        counts = {n: count for n, count in self._counts.get(scheme, {}).items() if n <= level}
        counts[level] = counts[level] + 1 if level in counts else starts[level]
        restart = value_of(own, f"lvlOverride[@ilvl='{level}']/startOverride")
        if restart and (list_id, level) not in self._begun:
            counts[level] = int(restart)
        self._begun.add((list_id, level))
        self._counts[scheme] = counts = {n: starts[n] for n in starts if n < level} | counts
        if value_of(definition, "numFmt") == "bullet":
            return "-"

        def number(place: re.Match[str]) -> str:
            above = int(place[1]) - 1
            form = None if is_on(definition, "isLgl") else value_of(levels.get(above), "numFmt")
            return _written(counts.get(above, 1), form or "")

        return re.sub(r"%(\d)", number, value_of(definition, "lvlText") or "")


def _written(number: int, form: str) -> str:
    text = "" if form == "none" else str(number).zfill(2 if form == "decimalZero" else 1)
    if form.endswith("Letter") and 0 < number < 800:
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif form.endswith("Roman") and 0 < number < 4000:
        text = ""
        for size, letters in _ROMAN:
            times, number = divmod(number, size)
            text += letters * times
    return text.upper() if form.startswith("upper") else text
