"""Converts MCP's tools and results to Gofer's."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NoReturn

from jsonschema import Draft202012Validator, ValidationError
from mcp.types import CallToolResult, TextContent, Tool
from mcp_types.methods import validate_server_result
from mcp_types.version import LATEST_HANDSHAKE_VERSION
from pydantic import BaseModel

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound.redaction import Scrubber
from gofer.services.core.toolbox.tool import Schema
from gofer.services.extensions.sources import names
from gofer.services.extensions.sources.command import Command
from gofer.services.extensions.sources.kind import Description, Operation
from gofer.services.extensions.sources.link import Link

_BY_NAME = ("properties", "patternProperties", "$defs", "dependentSchemas")
# This schema passes the SDK's check but not Gofer's, so its tool is skipped with a warning.
_MALFORMED = {"type": "object", "allOf": 0}
_DATA = ("const", "default", "enum", "examples")


def description(link: Link, title: str, tools: list[Tool]) -> Description:
    found = Description([], title=link.scrubber.json(title))
    if not link.is_remote and (name := Command.parse(link.source.location).secret):
        found.schemes.append({"type": "key", "place": "env", "name": name})
    for listed in tools:
        tool = Tool.model_validate(link.scrubber.json(plain(listed)))
        try:
            found.operations.append(_operation(tool))
        except (ValidationError, RecursionError):
            found.warnings.append(f"{tool.name} was skipped: its definition is not valid.")
    return found


def value(result: CallToolResult, scrubber: Scrubber) -> Any:
    """Returns a result for a script: one piece of content as it is, and several as a list."""
    if result.is_error:
        texts = [part.text for part in result.content if isinstance(part, TextContent)]
        said = "\n".join(texts) or json.dumps(result.structured_content or "The tool failed.")
        raise GoferError("tool_failed", scrubber.json(said)[:4000])
    if result.structured_content is not None:
        return result.structured_content
    parts = [_text(p.text) if isinstance(p, TextContent) else plain(p) for p in result.content]
    return parts[0] if len(parts) == 1 else parts or None


def plain(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


async def mend_listing(
    message: Any, send: Callable[[Any], Awaitable[dict[str, Any]]]
) -> dict[str, Any]:
    """Repairs a page of tools before the SDK, which refuses a whole page for one bad tool."""
    result = await send(message)
    if message.method == "tools/list" and isinstance(result.get("tools"), list):
        return {**result, "tools": list(map(_mended, result["tools"]))}
    return result


def _mended(listed: Any) -> dict[str, Any]:
    tool = dict(listed) if isinstance(listed, dict) else {}
    with suppress(ValueError, TypeError, AttributeError):
        tool["inputSchema"] = {"type": "object", **tool.get("inputSchema", {})}
        if (tool.get("outputSchema") or {}).get("type") != "object":
            tool.pop("outputSchema", None)
        validate_server_result("tools/list", LATEST_HANDSHAKE_VERSION, {"tools": [tool]})
        return tool
    return {"name": str(tool.get("name", "A tool")), "inputSchema": _MALFORMED}


def _text(text: str) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(constant)

    # A bare number stays text: as a number, the version "1.10" would become 1.1.
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(text, parse_constant=refuse)
    return text


def _operation(tool: Tool) -> Operation:
    is_hinted = tool.annotations and tool.annotations.read_only_hint
    effect = names.effect_of_read(tool.name) if is_hinted else "send"
    binding: dict[str, Any] = {"name": tool.name, "reads": effect == "read"}
    if ui := _ui(tool.meta or {}):
        binding["ui"] = ui
    takes: Schema = _modern(tool.input_schema)
    Draft202012Validator(Draft202012Validator.META_SCHEMA).validate(takes)
    about = tool.description or tool.title or ""
    gives = _modern(tool.output_schema or {})
    return Operation(names.identifier(tool.name), about, effect, takes, gives, binding)


def _ui(meta: dict[str, Any]) -> dict[str, Any]:
    """Returns the usable part of a tool's MCP Apps metadata. `ui/resourceUri` is the older key."""
    given = meta["ui"] if isinstance(meta.get("ui"), dict) else {}
    uri, visibility = given.get("resourceUri", meta.get("ui/resourceUri")), given.get("visibility")
    ui: dict[str, Any] = {"visibility": visibility} if isinstance(visibility, list) else {}
    if isinstance(uri, str) and uri.startswith("ui://") and len(uri) <= 500:
        ui["resourceUri"] = uri
    return ui


def _modern(schema: Any) -> Any:
    """Converts JSON Schema draft 7, which servers on the TypeScript SDK write, to 2020-12."""
    if isinstance(schema, list):
        return list(map(_modern, schema))
    if not isinstance(schema, dict):
        return schema
    renamed = {"definitions": "$defs"}
    if isinstance(schema.get("items"), list):
        renamed |= {"items": "prefixItems", "additionalItems": "items"}
    made: Schema = {}
    for key, item in schema.items():
        key = renamed.get(key) or key
        if key in _BY_NAME and isinstance(item, dict):
            made[key] = {name: _modern(each) for name, each in item.items()}
        elif key == "$ref" and isinstance(item, str):
            made[key] = item.replace("#/definitions/", "#/$defs/")
        elif key != "$schema":
            made[key] = item if key in _DATA else _modern(item)
    return made
