"""Reads a description into operations, skipping any that it cannot make sense of."""

import asyncio
from collections.abc import Iterator
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import FetchResult
from gofer.services.extensions.sources import documents, payloads
from gofer.services.extensions.sources.documents import mapping, prose, refusal, sequence
from gofer.services.extensions.sources.kind import Description
from gofer.services.extensions.sources.link import SECONDS, Link
from gofer.services.extensions.sources.openapi import calls, paths, swagger
from gofer.services.extensions.sources.openapi.operations import OperationReader
from gofer.services.extensions.sources.openapi.references import Read, References
from gofer.services.extensions.sources.openapi.servers import Servers, needs_base_url

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
# Reading a description raises one of these if it has a value of the wrong type.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError, RecursionError)


class OpenApiKind:
    async def load(self, link: Link) -> Description:
        loop = asyncio.get_running_loop()

        def read(location: str) -> FetchResult:
            return asyncio.run_coroutine_threadsafe(link.read(location), loop).result(3 * SECONDS)

        base_url = link.source.options.get("base_url")
        return await asyncio.to_thread(describe, await link.read(), read, base_url)

    async def call(self, link: Link, binding: dict[str, Any], arguments: dict[str, Any]) -> Any:
        return await asyncio.to_thread(
            payloads.value_of, await calls.send(link, binding, arguments)
        )


def describe(fetched: FetchResult, read: Read, base_url: str | None) -> Description:
    document = documents.of_kind("openapi", fetched.body)
    version = prose(document.get("openapi") or document.get("swagger"))
    if not version.startswith(("2", "3")):
        raise refusal(f"is of version {version[:20]}", "Convert it to OpenAPI 3.")
    references = References(document, fetched.url, read)
    stated = swagger.servers(document, fetched.url) + sequence(document.get("servers"))
    servers = Servers(stated, fetched.url, base_url)
    reader = OperationReader(document, references, servers)
    found = Description([], title=prose(mapping(document.get("info")).get("title")))
    endpoints = list(_endpoints(document, references, found.warnings))
    for method, path, item in endpoints:
        try:
            found.operations.append(reader.operation(method, path, item))
        except (GoferError, *MALFORMED) as error:
            cause = error if isinstance(error, GoferError) else "It is malformed."
            found.warnings.append(f"{method.upper()} {path} was skipped. {cause}")
    if not found.operations:
        if endpoints and not servers.default:
            raise needs_base_url()
        raise refusal("has no operation that can be called", " ".join(found.warnings[:3]))
    paths.note_rivals([operation.binding for operation in found.operations])
    found.definitions = reader.schemas.definitions()
    found.warnings += reader.schemas.warnings
    found.schemes = reader.security.schemes
    used = [operation.binding["server"] for operation in found.operations]
    found.base_url = servers.default if servers.default in used else used[0]
    return found


def _endpoints(
    document: dict[str, Any], references: References, warnings: list[str]
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for path, stated in references.follow(document.get("paths")).items():
        try:
            item = {} if path.startswith("x-") else references.follow(stated)
        except GoferError as error:
            warnings.append(f"{path} was skipped. {error}")
            continue
        yield from ((method, path, item) for method in item if method.lower() in METHODS)
