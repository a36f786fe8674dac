"""Turns one method of one path into an operation: its name, its input and how to call it."""

import re
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.core.toolbox.tool import Effect, Schema
from gofer.services.extensions.sources import names
from gofer.services.extensions.sources.documents import flag, mapping, prose, sequence
from gofer.services.extensions.sources.kind import Operation
from gofer.services.extensions.sources.openapi import bodies, swagger
from gofer.services.extensions.sources.openapi.paths import PLACEHOLDER
from gofer.services.extensions.sources.openapi.references import References
from gofer.services.extensions.sources.openapi.schemas import SchemaConverter
from gofer.services.extensions.sources.openapi.security import SecuritySchemes
from gofer.services.extensions.sources.openapi.servers import Servers
from gofer.services.extensions.sources.payloads import is_json

Node = dict[str, Any]
# If two parameters have the same name, the one in the earlier place keeps it.
_PLACES = ("path", "query", "header", "cookie")
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# A script may not set these headers. Gofer sets some itself, and the others could turn the request
# into a different one.
_OWN_HEADERS = re.compile(
    r"accept(-encoding)?|content-(type|length)|host|connection|transfer-encoding"
    r"|x-(http-)?method(-override)?|x-(original|rewrite)-url"
)


class OperationReader:
    def __init__(self, document: Node, references: References, servers: Servers) -> None:
        self.schemas = SchemaConverter(references)
        self.security = SecuritySchemes(document, references, servers)
        self._document = document
        self._follow = references.follow
        self._servers = servers
        self._is_swagger = "swagger" in document

    def operation(self, method: str, path: str, item: Node) -> Operation:
        if not isinstance(item[method], dict):
            raise _bad("It is not an object.")
        stated, method = self._follow(item[method]), method.upper()
        path, _, query = ("/" + path.removeprefix("/")).partition("#")[0].partition("?")
        binding: Node = {"method": method, "path": path, "query": query, "parameters": []}
        binding["server"] = self._servers.of(stated, item)
        parameters = self._parameters(path, item, stated)
        takes = self._input(parameters, self._body(stated, parameters), binding)
        gives, binding["accept"] = bodies.answer(self._answer(stated), self.schemas)
        name = prose(stated.get("operationId"))
        about = _description(stated) or f"{method} {path}"
        effect = _effect(method, path, name)
        return Operation(_name(method, path, name), about, effect, takes, gives, binding)

    def _parameters(self, path: str, item: Node, stated: Node) -> list[Node]:
        found: dict[tuple[str, str], Node] = {
            ("path", name): {"in": "path", "name": name, "schema": {"type": ["string", "integer"]}}
            for name in PLACEHOLDER.findall(path)
        }
        for level in (item, stated):
            if not isinstance(level.get("parameters") or [], list):
                raise _bad("Its parameters are not a list.")
            for one in map(self._follow, sequence(level.get("parameters"))):
                place, name = prose(one.get("in")), prose(one.get("name"))
                if not name or place not in (*_PLACES, "body", "formData"):
                    raise _bad("One of its parameters has no name or no known place.")
                if place in ("header", "cookie") and not _TOKEN.fullmatch(name):
                    raise _bad(f"No {place} can be named {name!r}.")
                key = place, name.lower() if place == "header" else name
                is_own = place == "header" and _OWN_HEADERS.fullmatch(name.lower())
                if not is_own and (place != "path" or key in found):
                    found[key] = swagger.parameter(one) if self._is_swagger else one
        return [one for one in found.values() if not self.security.claims(one)]

    def _body(self, stated: Node, parameters: list[Node]) -> Node:
        if self._is_swagger:
            return swagger.request_body(self._document, stated, parameters)
        return self._follow(stated.get("requestBody"))

    def _input(self, parameters: list[Node], body: Node, binding: Node) -> Schema:
        fields: dict[str, Schema] = {}
        required = []
        content = mapping(body.get("content"))
        for one in (one for place in _PLACES for one in parameters if one["in"] == place):
            name, taken = prose(one["name"]), {*fields, *(["body"] if content else [])}
            key = names.unused(f"{name}_{one['in']}" if name in taken else name, taken)
            schema, how = self._parameter(one)
            fields[key] = _described(schema, one)
            binding["parameters"].append({"key": key, "name": name, "in": one["in"], **how})
            required += [key] if one["in"] == "path" or flag(one.get("required")) else []
        if content:
            schema, binding["body"] = bodies.request(content, self.schemas)
            fields["body"] = _described(schema, body)
            required += ["body"] if flag(body.get("required")) else []
        return closed_object(fields, required)

    def _parameter(self, stated: Node) -> tuple[Schema, Node]:
        for media, inner in mapping(stated.get("content")).items():
            return self.schemas.convert(mapping(inner).get("schema")), {"json": is_json(media)}
        how: Node = {"style": prose(stated["style"])} if stated.get("style") else {}
        how |= {key: flag(stated[key]) for key in ("explode", "allowReserved") if key in stated}
        return self.schemas.convert(stated.get("schema")), how

    def _answer(self, stated: Node) -> Node:
        answers = mapping(stated.get("responses"))
        for status in sorted(code for code in answers if code.startswith("2")) or ["default"]:
            try:
                one = self._follow(answers.get(status))
            except GoferError:
                continue  # The call can be made without knowing the type of its result.
            one = swagger.response(self._document, stated, one) if self._is_swagger else one
            if content := mapping(one.get("content")):
                return content
        return {}


def closed_object(fields: dict[str, Schema], required: list[str]) -> Schema:
    """Returns the schema of an object that has these fields and no others."""
    schema = {"type": "object", "properties": fields, "additionalProperties": False}
    return schema | ({"required": required} if required else {})


def _described(schema: Schema, holder: Node) -> Schema:
    about = prose(holder.get("description"))
    return schema | {"description": about} if about else schema


def _description(stated: Node) -> str:
    summary, more = prose(stated.get("summary")), prose(stated.get("description"))
    if summary and not more.startswith(summary):
        more = f"{summary.rstrip('.')}. {more}" if more else summary
    return f"Deprecated. {more}".strip() if flag(stated.get("deprecated")) else more


def _name(method: str, path: str, stated: str) -> str:
    if re.fullmatch(r"[A-Za-z_$][\w$]*(\.[A-Za-z_$][\w$]*){0,7}", stated):
        return ".".join(map(names.identifier, stated.split(".")))
    if re.search("[A-Za-z0-9]", stated):
        return names.identifier(stated)
    return names.identifier(method.lower() + " " + PLACEHOLDER.sub(r" by \1 ", path))


def _effect(method: str, path: str, name: str) -> Effect:
    if method not in ("GET", "HEAD", "OPTIONS"):
        return "send"
    # FastAPI ends an id with the path and the method, which would make anything seem a read.
    name = name.removesuffix(re.sub(r"\W", "_", path) + f"_{method.lower()}")
    last = PLACEHOLDER.sub("", path).rstrip("/").rpartition("/")[2]
    return names.effect_of_read(name or ("get" if path.endswith("}") else ""), last)


def _bad(message: str) -> GoferError:
    return GoferError("bad_description", message)
