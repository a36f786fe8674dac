"""Parses YAML into JSON values. `no` and dates stay text, and so does every key.

Values are built from the C parser's events, since the C composer overflows the stack on deep
nesting.
"""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from gofer.services.base.errors import GoferError

MAX_DEPTH = 200
MAX_REPEATED = 1_000_000  # Aliases may expand to this many values in all.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_DECIMAL = re.compile(r"[-+]?((0|[1-9][0-9]{0,99})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
# These characters become spaces, since the parser refuses them or takes them for part of a key.
_BLANKS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\xa0\u2028\u2029\ufffe\uffff]")


class _Decimal(float):
    """A float that remembers its spelling, so that the version `1.10` does not print as `1.1`."""

    written = ""

    def __str__(self) -> str:
        return self.written or repr(self)


@dataclass
class _OpenCollection:
    """A list or a mapping whose end has not been read yet."""

    items: list[Any]  # For a mapping, keys and values alternate.
    is_mapping: bool = False
    anchor: str | None = None
    size: int = 1


def loads(text: str) -> Any:
    """Parses the first document of `text`."""
    try:
        return _build(yaml.parse(_BLANKS.sub(" ", text), _LOADER))
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "")
        if mark and "\t" in "".join(text.split("\n")[mark.line : mark.line + 1]):
            problem = "it has a tab where YAML needs spaces"
        where = f" on line {mark.line + 1}" if mark else ""
        raise _refusal(f"is neither JSON nor valid YAML: {problem}{where}") from None


def too_deep() -> GoferError:
    return _refusal(f"is nested more than {MAX_DEPTH} levels deep")


def _build(events: Any) -> Any:
    stack, repeated = [_OpenCollection([])], 0
    anchors: dict[str, tuple[Any, int]] = {}
    for event in events:
        top, anchor = stack[-1], None
        if isinstance(event, yaml.ScalarEvent):
            is_key = top.is_mapping and len(top.items) % 2 == 0
            value = _scalar(event.value) if event.implicit[0] and not is_key else event.value
            size, anchor = 1 + len(event.value) // 20, event.anchor
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append(
                _OpenCollection([], isinstance(event, yaml.MappingStartEvent), event.anchor)
            )
            if len(stack) > MAX_DEPTH:
                raise too_deep()
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            value = _mapping(top.items) if top.is_mapping else top.items
            size, anchor = top.size, stack.pop().anchor
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise _refusal(f"uses the YAML alias *{event.anchor} before it is defined")
            value, size = anchors[event.anchor]
            if (repeated := repeated + size) > MAX_REPEATED:
                raise _refusal(f"has YAML aliases that expand to over {MAX_REPEATED:,} values")
        else:
            continue
        if len(stack) == 1:
            return value
        if anchor:
            anchors[anchor] = value, size
        stack[-1].items.append(value)
        stack[-1].size += size
    return None


def _scalar(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text):
        number = _Decimal(text)
        number.written = text
        return number
    return text


def _mapping(items: list[Any]) -> dict[str, Any]:
    own: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if key == "<<":
            for part in value if isinstance(value, list) else [value]:
                merged = part | merged if isinstance(part, dict) else merged
        elif not isinstance(key, dict | list):
            own[str(key)] = value
    return merged | own


def _refusal(cause: str) -> GoferError:
    return GoferError("bad_description", f"The description {cause}.")
