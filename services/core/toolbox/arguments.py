"""A tool's arguments by their paths, such as `body.amount`, as a policy names them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gofer.services.core.toolbox import pointers
from gofer.services.core.toolbox.tool import Schema, Tool

MAX_LISTED = 200
MAX_LISTED_DEPTH = 4


@dataclass(frozen=True)
class Argument:
    path: str
    types: list[str]  # JSON Schema types (of the items, for a list); empty if it can be anything
    options: list[Any]  # Its only values, if it has a fixed set.
    default: Any
    description: str


def find(tool: Tool, path: str) -> Argument | None:
    schemas = list(_follow(tool, tool.judged_schema, path))
    return _argument(path, schemas) if schemas else None


def listed(tool: Tool) -> list[Argument]:
    """The arguments that hold a single value or a list of such values, shallowest first."""
    found: dict[str, Argument] = {}
    waiting = deque([("", tool.judged_schema, 0)])
    for _ in range(MAX_LISTED * 5):  # The walk is bounded, since a schema can branch without end.
        if not waiting or len(found) >= MAX_LISTED:
            break
        path, schema, depth = waiting.popleft()
        variants = _variants(tool, schema)
        if path and (argument := _argument(path, variants)).types != ["object"]:
            found.setdefault(path, argument)
        for variant in variants if depth < MAX_LISTED_DEPTH else []:
            for name, inner in _properties(variant).items():
                waiting.append((f"{path}.{name}".lstrip("."), inner, depth + 1))
    return list(found.values())


def _follow(tool: Tool, schema: Any, path: str) -> Iterator[Schema]:
    for variant in _variants(tool, schema):
        properties = _properties(variant)
        if not path:
            yield variant
        elif named := [name for name in properties if f"{path}.".startswith(f"{name}.")]:
            for name in named:  # A field's own name may hold dots.
                yield from _follow(tool, properties[name], path[len(name) + 1 :])
        elif _takes_any_field(variant, is_root=schema is tool.judged_schema):
            yield {}


def _takes_any_field(schema: Schema, *, is_root: bool) -> bool:
    if "additionalProperties" in schema:
        return schema["additionalProperties"] is not False
    return not is_root and not _properties(schema) and _types(schema) <= {"object"}


def _variants(tool: Tool, schema: Any) -> list[Schema]:
    """What a value may be, with references followed, alternatives spread and lists opened."""
    found, seen = [], set()
    waiting: list[tuple[Any, Schema]] = [(schema, {})]
    while waiting:
        node, outer = waiting.pop()
        if node is True:
            found.append(outer)
        if not isinstance(node, dict) or id(node) in seen:
            continue
        seen.add(id(node))
        about = {key: node[key] for key in ("default", "description") if key in node} | outer
        lists = [node[key] for key in pointers.COMBINERS if isinstance(node.get(key), list)]
        inner = [one for each in lists for one in each]
        if "$ref" in node:
            inner.append(pointers.resolve(node["$ref"], tool.judged_schema, tool.definitions)[0])
        if "array" in _types(node):
            inner.append(node.get("items", True))
        waiting += [(one, about) for one in inner]
        if _properties(node) or _types(node) - {"array", "null"} or not (inner or _types(node)):
            found.append(node | about)
    return found


def _argument(path: str, schemas: list[Schema]) -> Argument:
    kinds = [_types(one) - {"array", "null"} or {"object"} & _implied_types(one) for one in schemas]
    types = sorted(set().union(*kinds)) if all(kinds) else []
    sets = [[one["const"]] if "const" in one else one.get("enum") for one in schemas]
    closed = [one for one in sets if isinstance(one, list)]
    options = [value for one in closed for value in one] if len(closed) == len(sets) else []
    default, description = (
        next((one[key] for one in schemas if key in one), None)
        for key in ("default", "description")
    )
    return Argument(path, types, options, default, str(description or "")[:200])


def _implied_types(schema: Schema) -> set[str]:
    return {"object"} if _properties(schema) else set()


def _types(schema: Schema) -> set[str]:
    given = schema.get("type", [])
    return set(map(str, given if isinstance(given, list) else [given]))


def _properties(schema: Schema) -> dict[str, Any]:
    found = schema.get("properties")
    return found if isinstance(found, dict) else {}
