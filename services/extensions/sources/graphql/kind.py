"""Loads a GraphQL schema from a file or a server, and calls its fields."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

from graphql import (
    GraphQLError,
    GraphQLSchema,
    build_client_schema,
    build_schema,
    get_introspection_query,
)

from gofer.services.base.errors import GoferError
from gofer.services.base.text import jsontext
from gofer.services.extensions.sources import documents, payloads
from gofer.services.extensions.sources.documents import mapping, prose, refusal
from gofer.services.extensions.sources.graphql import selections
from gofer.services.extensions.sources.graphql.operations import describe
from gofer.services.extensions.sources.kind import Description
from gofer.services.extensions.sources.link import MAX_DESCRIPTION_BYTES, MAX_RESPONSE_BYTES, Link

_FILES = (".graphql", ".graphqls", ".gql", ".sdl", ".json", ".txt")
_HEADERS = {
    "Content-Type": "application/json",
    "Accept": "application/graphql-response+json, application/json",
}
_SDL_HINT = "Add the schema as an SDL or JSON file, with the server's address as --base-url."


class GraphQLKind:
    async def load(self, link: Link) -> Description:
        location, url = link.source.location, link.source.options.get("base_url")
        if link.is_remote:
            schema, is_server = await _remote(link)
            url = url or (location if is_server else None)
        else:
            schema = await _read(link)
        if not url:
            fix = "Give one with --base-url, such as https://api.example.com/graphql."
            raise refusal("names no server, so a base URL is needed", fix)
        return await asyncio.to_thread(describe, schema, url)

    async def call(self, link: Link, binding: dict[str, Any], arguments: dict[str, Any]) -> Any:
        field, selection = binding["field"], binding["selection"]
        if selection and (chosen := arguments.get(binding["select"])) is not None:
            selection = await asyncio.to_thread(selections.checked, chosen, binding["select"])
        values = {name: arguments[name] for name in binding["types"] if name in arguments}
        declared = ", ".join(f"${name}: {binding['types'][name]}" for name in values)
        passed = ", ".join(f"{name}: ${name}" for name in values)
        declared, passed = (f"({declared})", f"({passed})") if values else ("", "")
        query = f"{binding['operation']}{declared} {{ {field}{passed} {selection} }}"
        return (await _ask(link, binding["url"], query, values)).get(field)


async def _ask(
    link: Link, url: str, query: str, values: dict[str, Any], max_bytes: int = MAX_RESPONSE_BYTES
) -> dict[str, Any]:
    body = jsontext.dumps({"query": query, "variables": values}).encode()
    answer = await link.request("POST", url, _HEADERS, body, max_bytes)
    found = mapping(await asyncio.to_thread(payloads.value_of, answer))
    name, is_success = link.source.name, 200 <= answer.status < 300
    if found.get("errors") and (is_success or answer.status in (400, 422)):
        raise _errors(name, found)
    if not is_success:
        raise payloads.failure(name, answer)
    if not isinstance(found.get("data"), dict):
        raise GoferError("bad_answer", f"{name} did not answer as a GraphQL server does.")
    return mapping(found["data"])


def _errors(name: str, found: dict[str, Any]) -> GoferError:
    said = []
    for error in found["errors"][:5] if isinstance(found["errors"], list) else [found["errors"]]:
        path = ".".join(map(prose, documents.sequence(mapping(error).get("path"))))
        message = prose(mapping(error).get("message") or error) or jsontext.dumps(error)
        said.append(f"{message} (at {path})" if path else message)
    has_data = any(value is not None for value in mapping(found.get("data")).values())
    fix = "The rest was carried out: check before repeating a change." if has_data else ""
    message = f"{name} answered with errors: {'; '.join(said)[: payloads.EXCERPT]}"
    return GoferError("graphql_error", message, fix=fix)


async def _remote(link: Link) -> tuple[GraphQLSchema, bool]:
    """Fetches the schema, and says whether it came from a server that can also be called."""
    location = link.source.location
    is_file = urlsplit(location).path.lower().endswith(_FILES)
    failures = []
    for as_server in (not is_file, is_file):
        try:
            return await (_introspect(link) if as_server else _read(link)), as_server
        except GoferError as error:
            if error.code in ("unreachable", "private_address", "too_large"):
                raise
            failures.append(error)
    raise failures[0]


async def _introspect(link: Link) -> GraphQLSchema:
    query = get_introspection_query()
    try:
        data = await _ask(link, link.source.location, query, {}, MAX_DESCRIPTION_BYTES)
    except GoferError as error:
        if error.code == "http_403":
            raise link.sign_in_needed() from None
        if error.code in ("graphql_error", "bad_answer") or error.code.startswith("http_"):
            message = f"The server did not give its schema by introspection. {error}"
            raise GoferError("bad_description", message, fix=_SDL_HINT) from None
        raise
    return await asyncio.to_thread(_built, data)


async def _read(link: Link) -> GraphQLSchema:
    return await asyncio.to_thread(_parsed, (await link.read()).body)


def _parsed(data: bytes) -> GraphQLSchema:
    text = documents.text_of(data)
    if text.lstrip().startswith(("{", "[")) or documents.kind_of(text) != "graphql":
        document = documents.of_kind("graphql", data)
        return _built(document.get("data") or document)
    return _built(text)


def _built(source: Any) -> GraphQLSchema:
    try:
        # Validation is skipped, since published schemas use directives that they do not declare.
        if isinstance(source, str):
            return build_schema(source, assume_valid=True, no_location=True)
        return build_client_schema(source, assume_valid=True)
    except GraphQLError as error:
        where = f" (line {error.locations[0].line})" if error.locations else ""
        cause = error.message + where
    except RecursionError:
        cause = "it is nested too deeply"
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = str(error)
    raise refusal(f"is not a valid GraphQL schema: {cause[:300].rstrip('.')}")
