"""Fills in a path, so that no value can turn it into the path of another endpoint."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

from gofer.services.extensions.sources.openapi import styles
from gofer.services.extensions.sources.payloads import argument_error

PLACEHOLDER = re.compile(r"\{([^{}/]*)\}")
_LITERAL = "/%:@!$&'()*+,;="


def filled(binding: dict[str, Any], arguments: dict[str, Any]) -> str:
    stated = {one["name"]: one for one in binding["parameters"] if one["in"] == "path"}
    parts = PLACEHOLDER.split(binding["path"])
    parts[::2] = [quote(literal, _LITERAL) for literal in parts[::2]]
    parts[1::2] = [_value(stated[name], arguments[stated[name]["key"]]) for name in parts[1::2]]
    path = "".join(parts)
    # Many servers decode %2F before they route.
    seen = unquote(path).rstrip("/")
    for rival in binding.get("rivals", []):
        if _pattern(rival, "[^/]+").fullmatch(seen):
            keys = " or ".join(one["key"] for one in stated.values())
            raise argument_error(
                keys, f"would make this a call to {rival}, which has a tool of its own"
            )
    return path


def note_rivals(bindings: list[dict[str, Any]]) -> None:
    """Records in each binding the other paths that its arguments could spell.

    For example, `/user/logout` is a rival of `/user/{name}`.
    """
    by_method = defaultdict(set)
    for binding in bindings:
        by_method[binding["method"]].add(_shape(binding))
    ordered = {method: sorted(shapes) for method, shapes in by_method.items()}
    for binding in bindings:
        own, shapes = _shape(binding), ordered[binding["method"]]
        start, found, _ = own.partition("{}")
        if found:
            near = shapes[bisect_left(shapes, start) : bisect_left(shapes, start + "\uffff")]
            spelled = filter(_pattern(own, ".+").fullmatch, near)
            binding["rivals"] = [shape for shape in spelled if shape != own]


def _value(how: dict[str, Any], value: Any) -> str:
    escape = partial(quote, safe="/" if how.get("slashes") else "")
    text = styles.single(how["name"], value, how, escape)
    segments = re.split(r"[/\\]", unquote(text))
    if not any(segments) or {".", ".."} & set(segments) or "" in text.split("/"):
        raise argument_error(
            how["key"], "is part of the path, so it cannot be empty or have `.` or `..`"
        )
    return text


def _shape(binding: dict[str, Any]) -> str:
    return PLACEHOLDER.sub("{}", binding["path"]).rstrip("/")


def _pattern(shape: str, value: str) -> re.Pattern[str]:
    first, *rest = map(re.escape, shape.split("{}"))
    # The groups are atomic, since backtracking over many values could take for ever.
    middle = "".join(f"(?>{value}?{literal})" for literal in rest[:-1])
    return re.compile(first + middle + (value + rest[-1] if rest else ""))
