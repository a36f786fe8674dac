"""Chooses the media type of a request or a response, and gives the schema that a script sees."""

from typing import Any

from gofer.services.core.toolbox.tool import Schema
from gofer.services.extensions.sources.documents import flag, mapping, prose, sequence
from gofer.services.extensions.sources.openapi.schemas import SchemaConverter
from gofer.services.extensions.sources.payloads import essence, is_json, is_text

JSON, FORM = "application/json", "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
Node = dict[str, Any]


def request(content: Node, schemas: SchemaConverter) -> tuple[Schema, Node]:
    """Returns the schema of the `body` argument, and how to encode it."""
    media = min(content, key=lambda name: _rank(name, content, schemas))
    stated = mapping(content[media])
    node, encoding = stated.get("schema"), _encoding(media, stated, schemas)
    if encoding == "json":
        return schemas.convert(node), {"as": "json", "type": JSON if "*" in media else media}
    if encoding == "raw":
        how = {"as": "raw", "type": media}
        return {"anyOf": [{"type": "string"}, schemas.bytes()]}, how
    fields = {name: _field(mapping(one)) for name, one in mapping(stated.get("encoding")).items()}
    flat = schemas.flattened(node)
    schema: Schema = schemas.convert(flat) | {"type": "object"}
    if encoding == "multipart":
        for name, field in mapping(flat.get("properties")).items():
            if file := _file(field, schemas):
                about = prose(mapping(field).get("description"))
                schema["properties"][name] = file | ({"description": about} if about else {})
                fields[name] = fields.get(name, {}) | {"file": True}
    return schema, {"as": encoding, "type": essence(media), "fields": fields}


def answer(content: Node, schemas: SchemaConverter) -> tuple[Schema, str | None]:
    """Returns the schema of the result, and the media type to ask for."""
    for media, stated in content.items():
        if is_json(media) or (media == "*/*" and mapping(stated).get("schema")):
            node = mapping(stated).get("schema")
            if not _is_binary(mapping(node)):
                return schemas.lenient(node), None if "*" in media else f"{media}, */*;q=0.1"
    return schemas.bytes() if content else {}, None


def _rank(media: str, content: Node, schemas: SchemaConverter) -> int:
    stated = mapping(content[media])
    encoding = _encoding(media, stated, schemas)
    if encoding == "multipart":
        fields = mapping(schemas.flattened(stated.get("schema")).get("properties"))
        if any(_file(field, schemas) for field in fields.values()):
            return -2  # Multipart ranks first here, since no other encoding can carry the file.
    return -1 if essence(media) == JSON else ["json", "form", "multipart", "raw"].index(encoding)


def _encoding(media: str, stated: Node, schemas: SchemaConverter) -> str:
    if is_json(media):
        return "json"
    flat = schemas.flattened(stated.get("schema"))
    if essence(media) == FORM and flat.get("type") != "string":
        return "form"
    if essence(media).startswith("multipart/"):
        return "multipart"
    is_structured = "properties" in flat or flat.get("type") in ("object", "array")
    return "json" if "*" in media and is_structured and not is_text(media) else "raw"


def _field(stated: Node) -> Node:
    how: Node = {key: prose(stated[key]) for key in ("style", "contentType") if stated.get(key)}
    return how | ({"explode": flag(stated["explode"])} if "explode" in stated else {})


def _file(node: Any, schemas: SchemaConverter, depth: int = 2) -> Schema | None:
    flat = schemas.flattened(node)
    if _is_binary(flat):
        return schemas.bytes()
    if not depth:
        return None
    if item := _file(flat.get("items"), schemas, depth - 1):
        return {"type": "array", "items": item}
    branches = sequence(flat.get("anyOf") or flat.get("oneOf"))
    files = [_file(one, schemas, depth - 1) for one in branches]
    if not any(files):
        return None
    return {"anyOf": [a or schemas.convert(b) for a, b in zip(files, branches, strict=True)]}


def _is_binary(node: Node) -> bool:
    media = prose(node.get("contentMediaType"))
    is_raw = bool(media) and not is_json(media) and "contentEncoding" not in node
    return is_raw or node.get("format") == "binary" or node.get("type") == "file"
