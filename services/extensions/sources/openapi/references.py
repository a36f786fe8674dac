"""Follows `$ref`, reading another document only once something in it is needed."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import FetchResult
from gofer.services.extensions.sources import documents
from gofer.services.extensions.sources.link import is_url

MAX_DOCUMENTS = 500
MAX_BYTES = 50_000_000  # This limits the referenced documents' total size.
MAX_HOPS = 32
Read = Callable[[str], FetchResult]


class References:
    def __init__(self, root: dict[str, Any], location: str, read: Read) -> None:
        self._read = read
        self._bytes = 0
        self._documents: dict[str, Any] = {location: root}
        # This maps the id of each node with a `$ref` to the document in which it was written.
        self._bases: dict[int, str] = {}
        self._anchors: dict[tuple[str, str], Any] = {}
        self._index(root, location)

    def follow(self, node: Any) -> dict[str, Any]:
        """Resolves `node`, keeping any keys that were written beside each `$ref` on the way."""
        beside: dict[str, Any] = {}
        for _ in range(MAX_HOPS):
            if not is_reference(node):
                return documents.mapping(node) | beside if beside else documents.mapping(node)
            beside = {key: value for key, value in node.items() if key != "$ref"} | beside
            node = self.target(node)
        raise _broken("A reference leads only to itself.")

    def target(self, node: dict[str, Any]) -> Any:
        reference: str = node["$ref"]
        address, _, pointer = reference.partition("#")
        try:
            location = _joined(self._bases[id(node)], address)
            found = self._document(location)
            if pointer and not pointer.startswith("/"):
                return self._anchors[location, pointer]
            for step in pointer.split("/")[1:]:
                key = step if isinstance(found, dict) and step in found else unquote(step)
                key = key.replace("~1", "/").replace("~0", "~")
                found = found[int(key) if isinstance(found, list) else key]
        except (LookupError, TypeError, ValueError):
            raise _broken(f"The reference {reference[:200]} leads nowhere.") from None
        except GoferError as error:
            raise _broken(f"The reference {reference[:200]} cannot be read: {error}") from None
        return found

    def _document(self, location: str) -> Any:
        if location not in self._documents:
            if len(self._documents) > MAX_DOCUMENTS or self._bytes > MAX_BYTES:
                raise _broken(f"There are over {MAX_DOCUMENTS} documents or {MAX_BYTES:,} bytes.")
            try:
                fetched = self._read(location)
                self._bytes += len(fetched.body)
                self._documents[location] = documents.parse(documents.text_of(fetched.body))
                self._index(self._documents[location], fetched.url)
                self._documents.setdefault(fetched.url, self._documents[location])
            except GoferError as error:
                self._documents[location] = error
        if isinstance(found := self._documents[location], GoferError):
            raise found
        return found

    def _index(self, document: Any, location: str) -> None:
        waiting = [document]
        while waiting:
            node = waiting.pop()
            if isinstance(node, list):
                waiting += node
            elif isinstance(node, dict):
                waiting += node.values()
                if is_reference(node):
                    self._bases[id(node)] = location
                if isinstance(node.get("$anchor"), str):
                    self._anchors[location, node["$anchor"]] = node


def is_reference(node: Any) -> bool:
    return isinstance(node, dict) and isinstance(node.get("$ref"), str)


def _joined(base: str, address: str) -> str:
    if not address:
        return base
    if is_url(base) or is_url(address):
        return urljoin(base if is_url(base) else "", address)
    return os.path.normpath(Path(base).parent / unquote(address).replace("\\", "/"))


def _broken(message: str) -> GoferError:
    return GoferError("bad_description", message)
