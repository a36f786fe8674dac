"""Puts contact cards into plain words. It reads vCard 2.1, 3.0 and 4.0, as phones export them."""

import quopri
import re
from collections.abc import Iterator
from dataclasses import dataclass

from gofer.services.base.text import textfile

_LABELS = {
    "FN": "Contact",
    "N": "Contact",
    "ORG": "Organization",
    "TEL": "Phone",
    "ADR": "Address",
    "LABEL": "Address",
    "BDAY": "Birthday",
    "URL": "Web",
    "X-ABDATE": "Date",
    "X-ABRELATEDNAMES": "Related",
}
_UNSEEN = re.compile(r"BEGIN|END|VERSION|PRODID|REV|UID|PHOTO|LOGO|SOUND|KEY|X-(AB|MS-|IMAGE).*")
_USUAL_TYPES = ("internet", "voice", "pref", "quoted-printable", "8bit")
_LINE = re.compile(r'\s*(?:([\w-]+)\.)?([\w-]+)((?:;(?:"[^"]*"|[^":])*+)?):(.*)')


@dataclass(frozen=True)
class _Property:
    group: str
    name: str
    parameters: str
    value: str


def describe(text: str) -> str:
    cards: list[list[_Property]] = []
    for line in _properties(text):
        if line.name == "BEGIN" or not cards:
            cards.append([])
        cards[-1].append(line)
    return "\n\n".join(filter(None, map(_card, cards)))


def _card(card: list[_Property]) -> str:
    # Apple gives a line its label in another line of the same group, as in _$!<Mother>!$_.
    labels = {one.group: one.value.strip("_$!<>") for one in card if one.name == "X-ABLABEL"}
    full_name = "".join(_value(one) for one in card if one.name == "FN")
    lines = []
    for one in sorted(card, key=lambda one: one.name not in ("FN", "N")):
        is_unseen = _UNSEEN.fullmatch(one.name) and one.name not in _LABELS
        if is_unseen or not (value := _value(one)) or (one.name == "N" and full_name):
            continue
        kinds = [labels[one.group]] if one.group and one.group in labels else _types(one)
        label = _LABELS.get(one.name) or one.name.removeprefix("X-").capitalize()
        lines.append(f"{label} ({', '.join(kinds)}): {value}" if kinds else f"{label}: {value}")
    return "\n".join(lines)


def _types(one: _Property) -> list[str]:
    given = (each.lower().removeprefix("type=") for each in one.parameters.split(";"))
    kinds = (kind for each in given if "=" not in each for kind in each.strip('"').split(","))
    return [kind for kind in kinds if kind and kind not in _USUAL_TYPES]


def _value(one: _Property) -> str:
    value = one.value
    if "QUOTED-PRINTABLE" in one.parameters.upper():
        charset = re.search(r"CHARSET=([\w-]+)", one.parameters, re.IGNORECASE)
        value = textfile.lenient(
            quopri.decodestring(value.encode()), charset[1] if charset else None
        )
    is_structured = one.name in ("N", "ADR", "ORG")
    fields = re.findall(r"((?:\\.?|[^\\;])*+)(?:;|\Z)", value) if is_structured else [value]
    fields = [re.sub(r"\\([nN,;:\\])", _unescaped, field).strip() for field in fields]
    if one.name == "N":  # It is saved as family, given, middle, prefix and suffix.
        return " ".join(fields[n] for n in (3, 1, 2, 0, 4) if n < len(fields) and fields[n])
    return ", ".join(filter(None, fields)).removeprefix("tel:").replace("\n", " / ")


def _unescaped(escape: re.Match[str]) -> str:
    return "\n" if escape[1] in "nN" else escape[1]


def _properties(text: str) -> Iterator[_Property]:
    text = textfile.with_line_feeds(text).strip("\n")
    # A card that was pasted from a web page may be indented.
    indent = text[: len(text) - len(text.lstrip(" \t"))]
    lines: list[list[str]] = []
    is_printable = False
    for line in filter(None, (line.removeprefix(indent) for line in text.split("\n"))):
        if is_printable and lines[-1][-1].endswith("=") and line.upper() != "END:VCARD":
            lines[-1][-1:] = [lines[-1][-1][:-1], line]
        elif lines and line.startswith((" ", "\t")):
            lines[-1].append(line[1:])
        else:
            lines.append([line])
            is_printable = "QUOTED-PRINTABLE" in line.partition(":")[0].upper()
    for pieces in lines:
        if found := _LINE.match("".join(pieces).lstrip("\ufeff")):
            yield _Property(found[1] or "", found[2].upper(), found[3], found[4])
