"""Tools as TypeScript declarations, derived from their JSON Schemas."""

import json
from collections.abc import Iterable
from itertools import groupby
from textwrap import indent

from services.toolbox.tool import Schema, Tool

_SIMPLE = {"integer": "number", **{name: name for name in ("string", "number", "boolean", "null")}}


def declarations(tools: Iterable[Tool]) -> str:
    """A `.d.ts` file that declares `tools`."""
    writer = _Writer()
    members: list[str] = []
    for source, group in groupby(tools, lambda tool: tool.path.rpartition(".")[0]):
        methods = [writer.method(tool, tool.path.rpartition(".")[2]) for tool in group]
        members += [f"{source}: {_block(methods)}"] if source else methods
    return "\n".join([*writer.named.values(), f"declare const tools: {_block(members)}"])


def signature(tool: Tool) -> str:
    """One tool with the types that it needs: enough to write the call."""
    writer = _Writer()
    method = writer.method(tool, f"tools.{tool.path}")
    return "\n".join([*writer.named.values(), method])


class _Writer:
    def __init__(self) -> None:
        self.named: dict[str, str] = {}

    def method(self, tool: Tool, name: str) -> str:
        takes, gives = tool.input_schema, tool.output_schema
        optional = "" if takes.get("required") else "?"
        argument = f"args{optional}: {self._inline(takes, takes)}" if takes["properties"] else ""
        result = self._type(gives, gives)
        return f"{_comment(tool.description)}{name}({argument}): Promise<{result}>"

    def _type(self, schema: Schema, root: Schema) -> str:
        if "$ref" in schema:
            schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
        if "properties" not in schema or "title" not in schema:
            return self._inline(schema, root)
        name: str = schema["title"]
        if name not in self.named:
            self.named[name] = ""  # a type may refer to itself
            self.named[name] = f"type {name} = {self._inline(schema, root)}"
        return name

    def _inline(self, schema: Schema, root: Schema) -> str:
        if "const" in schema or "enum" in schema:
            return " | ".join(map(json.dumps, schema.get("enum") or [schema["const"]]))
        if "anyOf" in schema:
            return " | ".join(dict.fromkeys(self._type(one, root) for one in schema["anyOf"]))
        if "properties" in schema:
            return _block([self._field(name, schema, root) for name in schema["properties"]])
        if schema.get("type") == "array":
            item = self._type(schema.get("items", {}), root)
            return f"({item})[]" if " | " in item else f"{item}[]"
        if schema.get("type") == "object":
            values = schema.get("additionalProperties")
            return f"Record<string, {self._type(values if isinstance(values, dict) else {}, root)}>"
        return _SIMPLE.get(schema.get("type", ""), "unknown")

    def _field(self, name: str, parent: Schema, root: Schema) -> str:
        schema = parent["properties"][name]
        kind, text = self._type(schema, root), schema.get("description", "")
        if name in parent.get("required", []):
            return f"{_comment(text)}{name}: {kind}"
        if schema.get("default") not in (None, "", [], False):
            text = f"{text} Default {json.dumps(schema['default'])}."
        return f"{_comment(text)}{name}?: {kind.removesuffix(' | null')}"


def _block(members: list[str]) -> str:
    if not any("\n" in member for member in members):
        return f"{{ {'; '.join(members)} }}"
    return "{\n" + indent("\n".join(members), " ") + "\n}"


def _comment(text: str) -> str:
    safe = " ".join(text.split()).replace("*/", "*\\/")
    return f"/** {safe} */\n" if safe else ""
