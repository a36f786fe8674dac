"""Writes a value as text, in each of OpenAPI's parameter styles."""

from collections.abc import Callable, Iterator
from typing import Any

from gofer.services.base.text import jsontext

How = dict[str, Any]
Escape = Callable[[str], str]
_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else jsontext.dumps(value)


def single(name: str, value: Any, how: How, escape: Escape) -> str:
    """Writes a value as one string, for a path or a header."""
    style, explode = how.get("style"), how.get("explode", False)
    value = jsontext.dumps(value) if how.get("json") else value
    if style == "matrix":
        found = pairs(name, value, {"explode": explode}, escape)
        return "".join(f";{key}={item}" if item else f";{key}" for key, item in found)
    if explode and isinstance(value, dict):
        items = [f"{escape(key)}={escape(text(item))}" for key, item in value.items()]
    else:
        items = [escape(text(item)) for item in _flat(value)]
    if style == "label":
        return "." + ("." if explode else ",").join(items)
    return _delimiter(how, escape).join(items)


def pairs(name: str, value: Any, how: How, escape: Escape) -> list[tuple[str, str]]:
    """Writes a value as pairs of names and values, for a query, a cookie or a form."""
    style = how.get("style", "form")
    if how.get("json"):
        found = [(name, jsontext.dumps(value))]
    elif style == "deepObject":
        found = list(_deep(name, value))
    elif not how.get("explode", style == "form"):
        items = [escape(text(item)) for item in _flat(value)]
        return [(escape(name), _delimiter(how, escape).join(items))] if items else []
    else:
        fields = value if isinstance(value, dict) else {name: value}
        found = [
            (key, text(item))
            for key, each in fields.items()
            for item in (each if isinstance(each, list) else [each])
            if item is not None
        ]
    return [(escape(key), escape(item)) for key, item in found]


def _flat(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [part for pair in value.items() for part in pair]
    return value if isinstance(value, list) else [value]


def _delimiter(how: How, escape: Escape) -> str:
    return escape(_DELIMITERS[how["style"]]) if how.get("style") in _DELIMITERS else ","


def _deep(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _deep(f"{name}[{key}]", item)
    elif value is not None:
        yield name, text(value)
