"""Converts a description's schemas to JSON Schema 2020-12. Each `$ref` gets a named definition."""

import re
from typing import Any
from urllib.parse import unquote

from gofer.services.base.errors import GoferError
from gofer.services.core.toolbox.pointers import COMBINERS, is_circular
from gofer.services.core.toolbox.tool import Schema
from gofer.services.extensions.sources import names
from gofer.services.extensions.sources.documents import flag, mapping, prose, sequence
from gofer.services.extensions.sources.openapi import keywords
from gofer.services.extensions.sources.openapi.references import References, is_reference
from gofer.services.extensions.sources.payloads import BYTES

MAX_DEPTH = 16  # A schema that is nested deeper than this accepts any value.
_NOTES = ("description", "readOnly", "writeOnly", "deprecated", "default")
_STRUCTURAL = {"$ref", "type", "properties", "items", "required", "enum", *COMBINERS}


class SchemaConverter:
    def __init__(self, references: References) -> None:
        self.warnings: list[str] = []
        self._references = references
        self._names: dict[int, str] = {}
        self._named: dict[str, Any] = {}
        self._waiting: list[str] = []

    def convert(self, node: Any, depth: int = 0) -> Schema:
        if not isinstance(node, dict) or depth > MAX_DEPTH:
            return {}
        parts = sequence(node.get("allOf"))
        shaping = [part for part in parts if _STRUCTURAL & mapping(part).keys()]
        if is_reference(node):
            return self._beside(node, self._refer(self._references.target(node), _name(node)))
        if len(shaping) == 1 and not (_STRUCTURAL - {"type", "allOf"}) & node.keys():
            notes = {key: value for part in parts for key, value in mapping(part).items()}
            return self._beside(notes | node, self.convert(shaping[0], depth + 1))
        if depth and (base := next(filter(is_reference, parts), None)):
            # This gets a definition of its own, since a type that extends its own container would
            # never end if it were written out in place.
            return self._beside(node, self._refer(node, f"{_name(base)}Extended"))
        return self._inline(self.flattened(node) if parts else node, depth + 1)

    def lenient(self, node: Any, depth: int = 0) -> Schema:
        """Converts a schema that a call can do without. If it is broken, it accepts any value."""
        try:
            return self.convert(node, depth)
        except RecursionError:  # A chain of a thousand `allOf`s overflows the stack.
            return {}
        except GoferError as error:
            if (warning := f"A type is left unknown. {error}") not in self.warnings:
                self.warnings.append(warning)
            return {}

    def bytes(self) -> Schema:
        return self._refer(BYTES, "Bytes")

    def definitions(self) -> dict[str, Schema]:
        done: dict[str, Schema] = {}
        while self._waiting:
            name = self._waiting.pop()
            done[name] = self.lenient(self._named[name])
        # A circular definition loses its references, which a validator would follow for ever.
        for name in [name for name in done if is_circular(done[name], {}, done)]:
            done[name] = {k: v for k, v in done[name].items() if k not in ("$ref", *COMBINERS)}
        return done

    def flattened(self, node: Any) -> dict[str, Any]:
        """Merges `node` with its `allOf` parts, which often forbid each other's fields if apart."""
        parts = self._parts(node, set())
        merged = {key: value for part in parts for key, value in part.items() if key != "allOf"}
        properties: dict[str, Any] = {}
        for part in parts:
            for name, field in mapping(part.get("properties")).items():
                if name not in properties or _STRUCTURAL & mapping(field).keys():
                    properties[name] = field
        if properties:
            merged["properties"] = properties
        merged["required"] = [name for part in parts for name in sequence(part.get("required"))]
        if len(parts) > 1 and merged.get("additionalProperties") is False:
            del merged["additionalProperties"]
        types = {prose(part.get("type")) for part in parts} - {""}
        if len(types) > 1 and types != {"integer", "number"}:
            del merged["type"]
        return merged

    def _parts(self, node: Any, seen: set[int]) -> list[dict[str, Any]]:
        if not isinstance(node, dict) or id(node) in seen:
            return []
        seen.add(id(node))
        inner = [self._references.target(node)] if is_reference(node) else []
        inner += sequence(node.get("allOf"))
        own = {key: value for key, value in node.items() if key != "$ref"}
        return [*(part for each in inner for part in self._parts(each, seen)), own]

    def _refer(self, target: Any, name: str) -> Schema:
        if id(target) not in self._names:
            name = self._names[id(target)] = names.unused(names.identifier(name), self._named)
            self._named[name] = target
            self._waiting.append(name)
        return {"$ref": f"#/$defs/{self._names[id(target)]}"}

    def _beside(self, node: dict[str, Any], schema: Schema) -> Schema:
        notes = {key: value for key, value in keywords.plain(node).items() if key in _NOTES}
        is_nullable = keywords.is_nullable(node) or "null" in sequence(node.get("type"))
        return ({"anyOf": [schema, {"type": "null"}]} if is_nullable else schema) | notes

    def _inline(self, node: dict[str, Any], depth: int) -> Schema:
        schema = keywords.plain(node)
        unions = [sequence(node.get(key)) for key in ("oneOf", "anyOf")]
        items = node.get("items")
        if isinstance(items, list) and "type" not in node:
            unions.append(items)  # Slack writes a union as a list of `items`.
        elif items is not None:
            items = {"anyOf": items} if isinstance(items, list) else items
            schema["items"] = self.convert(items, depth)
        if first := sequence(node.get("prefixItems")):
            schema["prefixItems"] = [self.convert(one, depth) for one in first]
            schema |= {"items": False} if items is False else {}
        # `oneOf` is read as `anyOf`, since its branches overlap more often than their authors know.
        if branches := [self.convert(one, depth) for union in unions for one in union]:
            schema["anyOf"] = branches + [{"type": "null"}] * keywords.is_nullable(node)
        return schema | self._fields(node, depth, may_close=not branches)

    def _fields(self, node: dict[str, Any], depth: int, may_close: bool) -> Schema:
        stated = mapping(node.get("properties"))
        fields = {name: self.lenient(field, depth) for name, field in stated.items()}
        listed = [prose(name) for name in sequence(node.get("required"))]
        listed += [name for name in stated if mapping(stated[name]).get("required") is True]
        required = [n for n in dict.fromkeys(listed) if not self._is_read_only(stated.get(n))]
        schema: Schema = {"properties": fields} if fields else {}
        schema |= {"required": required} if required else {}
        others = node.get("additionalProperties")
        if node.get("patternProperties"):
            return schema
        if others is True or isinstance(others, dict):
            schema["additionalProperties"] = self.convert(others, depth)
        elif others is False and may_close and set(required) <= fields.keys():
            schema["additionalProperties"] = False
        return schema

    def _is_read_only(self, node: Any) -> bool:
        try:
            return any(flag(part.get("readOnly")) for part in self._parts(node, set()))
        except GoferError:
            return False


def _name(reference: dict[str, Any]) -> str:
    last = re.split(r"[/#]", unquote(reference["$ref"]).rstrip("/#"))[-1]
    return re.sub(r"\.(json|ya?ml)$|~[01]", " ", last)
