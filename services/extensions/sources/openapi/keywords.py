"""Converts the keywords of a schema that hold no other schema to valid JSON Schema 2020-12.

Whatever is malformed or contradictory is left out, since it could refuse a call that is right.
"""

import re
from typing import Any

from gofer.services.core.toolbox.tool import Schema
from gofer.services.extensions.sources.documents import flag, prose, sequence

_VALUES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
    "array": (list,),
    "object": (dict,),
}
_ALIASES = {"file": "string", "int": "integer", "bool": "boolean", "float": "number"}
_COUNTS = ("Length", "Items", "Properties")
# A pattern is dropped if it is a JavaScript literal, has a character class that Python reads
# differently, or has nested repeats that could take for ever.
_UNSAFE = re.compile(r"^/.*/[a-z]*$|\[\[|\[:|--|&&|\|\||~~|[+*}?]\)+[+*{]")


def plain(node: dict[str, Any]) -> Schema:
    schema = _types(node) | _bounds(node)
    for key in ("title", "description", "format"):
        if text := prose(node.get(key)):
            schema[key] = text
    schema |= {key: True for key in ("readOnly", "writeOnly", "deprecated") if flag(node.get(key))}
    if isinstance(default := node.get("default"), str | int | float):
        schema["default"] = _as_text(default) if schema.get("type") == "string" else default
    if is_usable(node.get("pattern")):
        schema["pattern"] = node["pattern"]
    return schema


def is_nullable(node: dict[str, Any]) -> bool:
    return flag(node.get("nullable")) or flag(node.get("x-nullable"))


def is_usable(pattern: Any) -> bool:
    try:
        return not _UNSAFE.search(pattern) and bool(re.compile(pattern))
    except (re.error, TypeError, OverflowError, RecursionError):
        return False


def _types(node: dict[str, Any]) -> Schema:
    stated = node.get("type", [])
    names = [
        "null" if name is None else prose(name).lower()
        for name in (stated if isinstance(stated, list) else [stated] if stated else [])
    ]
    types = list(dict.fromkeys(_ALIASES.get(name, name) for name in names))
    types = types if set(types) <= _VALUES.keys() else []
    values = [node["const"]] if "const" in node else sequence(node.get("enum"))
    if types in (["array"], ["object"]) or any(isinstance(one, dict | list) for one in values):
        values = []
    if "string" in types and set(types) <= {"string", "null"}:
        values = [one if one is None else _as_text(one) for one in values]
    if types == ["boolean"]:
        values = [one if one is None else flag(one) for one in values]
    allowed = tuple(kind for name in types for kind in _VALUES[name])
    if types and not all(one is None or isinstance(one, allowed) for one in values):
        values = []
    if is_nullable(node) or "null" in types or None in values:
        types += ["null"] if types and "null" not in types else []
        values = [*values, None] if values and None not in values else values
    schema: Schema = {"type": types[0] if len(types) == 1 else types} if types else {}
    return schema | ({"enum": values} if values else {})


def _bounds(node: dict[str, Any]) -> Schema:
    schema: Schema = {}
    for low, high in [("minimum", "maximum"), *((f"min{x}", f"max{x}") for x in _COUNTS)]:
        pair = {key: node[key] for key in (low, high) if _is_number(node.get(key))}
        if low != "minimum":
            pair = {key: int(value) for key, value in pair.items() if value >= 0}
        if len(pair) < 2 or pair[low] <= pair[high]:
            schema |= pair
    for key, exclusive in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")]:
        if _is_number(node.get(exclusive)):
            schema[exclusive] = node[exclusive]
        elif flag(node.get(exclusive)) and key in schema:
            schema[exclusive] = schema.pop(key)
    # A fractional `multipleOf` is left out, since in floating point 0.07 is no multiple of 0.01.
    if type(node.get("multipleOf")) is int and node["multipleOf"] > 0:
        schema["multipleOf"] = node["multipleOf"]
    return schema


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
