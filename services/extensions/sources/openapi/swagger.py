"""Converts the parts of a Swagger 2 description to their OpenAPI 3 form."""

from typing import Any
from urllib.parse import urlsplit

from gofer.services.extensions.sources.documents import flag, mapping, prose, sequence
from gofer.services.extensions.sources.link import is_url
from gofer.services.extensions.sources.openapi.bodies import FORM, JSON, MULTIPART

Node = dict[str, Any]
_STYLES = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}
_FLOWS = {"accessCode": "authorizationCode", "application": "clientCredentials"}


def servers(document: Node, location: str) -> list[Any]:
    if "swagger" not in document or "servers" in document:
        return []
    host, path = prose(document.get("host")), "/" + prose(document.get("basePath")).lstrip("/")
    if not host or is_url(host):
        return [host.rstrip("/") + path]
    own = [urlsplit(location).scheme] if is_url(location) and host in location else []
    stated = sequence(document.get("schemes")) or own
    return [f"{'http' if 'http' in stated and 'https' not in stated else 'https'}://{host}{path}"]


def parameter(stated: Node) -> Node:
    if stated.get("in") == "body":
        return stated
    schema = {key: value for key, value in stated.items() if key != "required"}
    joining = prose(stated.get("collectionFormat"))
    style = {"style": _STYLES[joining]} if joining in _STYLES else {}
    return {"schema": schema, "explode": joining == "multi", **style, **stated}


def request_body(document: Node, operation: Node, parameters: list[Node]) -> Node:
    media = _media("consumes", document, operation)
    for one in parameters:
        if one["in"] == "body":
            return one | {"content": {name: {"schema": one.get("schema")} for name in media}}
    fields = {prose(one["name"]): one for one in parameters if one["in"] == "formData"}
    if not fields:
        return {}
    required = [name for name, one in fields.items() if flag(one.get("required"))]
    properties = {name: one["schema"] for name, one in fields.items()}
    schema = {"type": "object", "properties": properties, "required": required}
    has_file = any(one.get("type") == "file" for one in fields.values())
    name = MULTIPART if has_file or (MULTIPART in media and FORM not in media) else FORM
    return {"required": bool(required), "content": {name: {"schema": schema, "encoding": fields}}}


def response(document: Node, operation: Node, stated: Node) -> Node:
    media = _media("produces", document, operation) if "schema" in stated else []
    return {"content": {name: {"schema": stated["schema"]} for name in media}}


def scheme(stated: Node) -> Node:
    if stated.get("type") == "basic":
        return {"type": "http", "scheme": "basic"}
    return {"flows": {_FLOWS.get(prose(stated.get("flow")), ""): stated}} | mapping(stated)


def _media(key: str, document: Node, operation: Node) -> list[str]:
    return [prose(name) for name in sequence(operation.get(key) or document.get(key))] or [JSON]
