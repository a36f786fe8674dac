"""Resolves the `$ref` pointers in a tool's JSON Schema."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

COMBINERS = ("anyOf", "oneOf", "allOf")


def resolve(reference: Any, root: Any, shared: Mapping[str, Any]) -> tuple[Any, bool]:
    """The target, or None, and whether it is among the definitions that a source's tools share."""
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return None, False
    steps = [unquote(s).replace("~1", "/").replace("~0", "~") for s in reference.split("/")[1:]]
    for start in (root, {"$defs": shared}):
        found: Any = start
        try:
            for step in steps:
                found = found[int(step) if isinstance(found, list) else step]
        except (LookupError, TypeError, ValueError):
            continue
        return found, start is not root
    return None, False


def is_circular(schema: Any, root: Any, shared: Mapping[str, Any]) -> bool:
    """Whether a schema refers to itself with no object or array between, as in `A = A | B`."""
    waiting, seen = [schema], set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict) and id(node) not in seen:
            seen.add(id(node))
            lists = [node[key] for key in COMBINERS if isinstance(node.get(key), list)]
            inner = [one for each in lists for one in each]
            inner.append(resolve(node.get("$ref"), root, shared)[0])
            if any(one is schema for one in inner):
                return True
            waiting += inner
    return False
