"""Parses an API description in JSON or YAML, and explains the error if it is something else."""

import json
import math
import re
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.text import textfile
from gofer.services.base.text.jsontext import well_formed
from gofer.services.extensions.sources import yamltext

_KINDS = {
    "openapi": "an OpenAPI description",
    "discovery": "a Google Discovery document",
    "graphql": "a GraphQL schema",
}
_SDL = re.compile(r"^[ \t]*(?:type|input|enum|interface|schema)\b[\w @&]*\s?\{", re.MULTILINE)


def refusal(cause: str, fix: str = "") -> GoferError:
    return GoferError("bad_description", f"The description {cause}.", fix=fix)


def text_of(data: bytes) -> str:
    text = textfile.decode(data, "The description").lstrip("\ufeff")
    if fenced := re.fullmatch(r"```\w*\n(.*)```", text.strip(), re.DOTALL):
        text = fenced[1]  # Text that was copied from a chat or a README may have a code fence.
    if not text.strip():
        raise refusal("is empty", "Download or export it again.")
    if text.lstrip().startswith("<"):
        fix = "Give the address of the description itself, which often ends in /openapi.json."
        raise refusal("is an HTML page or XML", fix)
    return text


def parse(text: str) -> Any:
    text = re.sub(r"\A(?:\s*+(?://.*+|/\*(?s:.*?)\*/))++", "", text)
    if not text.lstrip().startswith(("{", "[")):
        return yamltext.loads(text)
    try:
        return loose_json(text)
    except RecursionError:
        raise yamltext.too_deep() from None
    except ValueError as error:
        try:  # Reading it as YAML allows comments and trailing commas.
            return yamltext.loads(re.sub(r"(?m)^[ \t]*//.*", "", text).replace("\t", " "))
        except GoferError:
            raise refusal(f"is not valid JSON: {error}") from None


def loose_json(text: str) -> Any:
    """Parses JSON as programs really write it. NaN and infinities become null."""
    value = json.loads(text, strict=False, parse_constant=lambda _: None, parse_float=_finite)
    if re.search(r"\\u[dD][89a-fA-F]", text):
        return json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
    return value


def of_kind(kind: str, data: bytes) -> dict[str, Any]:
    """Parses a description, and raises unless it is of this kind."""
    text = text_of(data)
    try:
        document = parse(text)
    except GoferError:
        if not _SDL.search(text):
            raise
        document = text
    if (found := kind_of(document)) != kind:
        raise wrong_kind(kind, found, document)
    return dict(document)


def kind_of(document: Any) -> str | None:
    if isinstance(document, str):
        return "graphql" if _SDL.search(document) else None
    keys = mapping(document).keys()
    if keys & {"openapi", "swagger"}:
        return "openapi"
    if "__schema" in keys or "__schema" in mapping(mapping(document).get("data")):
        return "graphql"
    is_google = keys & {"discoveryVersion", "rootUrl", "baseUrl"}
    return "discovery" if is_google and keys & {"resources", "methods", "schemas"} else None


def wrong_kind(wanted: str, found: str | None, document: Any) -> GoferError:
    if found:
        return refusal(f"is {_KINDS[found]}", f"Add it with the kind `{found}`.")
    top = mapping(mapping(document).get("collection") or document)
    if "item" in top and "info" in top:
        return refusal("is a Postman collection", "Export or convert it to OpenAPI first.")
    if "asyncapi" in top:
        return refusal("is AsyncAPI, which describes messages and not calls")
    if top.get("kind") == "discovery#directoryList":
        return refusal("is Google's list of APIs", "Give the `discoveryRestUrl` of one of them.")
    return refusal(f"is not {_KINDS[wanted]}", "Check that this is the right file or address.")


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def prose(value: Any) -> str:
    return "" if value is None or isinstance(value, dict | list) else str(value).strip()


def flag(value: Any) -> bool:
    """Reads a boolean loosely. YAML 1.1 spelled true in several ways, and some authors quote it."""
    return prose(value).lower() in ("true", "yes", "on")


def _finite(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None
