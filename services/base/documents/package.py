"""Opens the zip archive of XML parts that Office and OpenDocument files are.

Namespaces are dropped, so that the strict and the usual form of a format are read alike.
"""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gofer.services.base.documents.document import damaged, locked
from gofer.services.base.errors import GoferError

MAX_UNPACKED_MB = 300
MAX_PARTS = 20_000


@dataclass(frozen=True)
class Relationship:
    kind: str  # The last word of its type, such as "footnotes".
    target: str  # A part's name, or an address outside the file.


class Package:
    def __init__(self, name: str, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile:
            raise damaged(name) from None
        members = self._zip.infolist()
        # Python stops at a part's declared size, so a false one gains nothing.
        if sum(one.file_size for one in members) > MAX_UNPACKED_MB * 10**6 or members[MAX_PARTS:]:
            limit = f"{MAX_UNPACKED_MB} MB or {MAX_PARTS:,} parts"
            raise GoferError("too_large", f"{name} was not read: it unpacks to over {limit}.")
        self._members = {one.filename.replace("\\", "/").lower(): one for one in members}
        is_encrypted = b"encryption-data" in self.bytes_of("META-INF/manifest.xml")
        if is_encrypted or any(one.flag_bits & 1 for one in members):
            raise locked(name)

    @property
    def names(self) -> list[str]:
        return [one.filename for one in self._members.values() if not one.is_dir()]

    @property
    def main_part(self) -> str:
        return next(iter(self.related("", "officeDocument")), "")

    def bytes_of(self, part: str) -> bytes:
        member = self._members.get(part.lower())
        return self._zip.read(member) if member and not member.flag_bits & 1 else b""

    def xml(self, part: str) -> Element:
        """A part that is missing is read as an empty one."""
        return parsed(self.bytes_of(part) or b"<missing/>")

    def stream(self, part: str, *tags: str) -> Iterator[Element]:
        """Gives each element with one of the tags as it ends, and then frees it."""
        with self._zip.open(self._members[part.lower()]) as file:
            for _, element in ElementTree.iterparse(file):
                _drop_namespaces(element)
                if element.tag in tags:
                    yield element
                    element.clear()

    def relationships(self, part: str) -> dict[str, Relationship]:
        folder, file = posixpath.split(part)
        found = {}
        for one in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = one.get("Target", "")
            if one.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, unquote(target)))[1:]
            found[one.get("Id", "")] = Relationship(one.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, part: str, kind: str) -> list[str]:
        return [one.target for one in self.relationships(part).values() if one.kind == kind]

    def related_xml(self, part: str, kind: str) -> Element:
        return self.xml(next(iter(self.related(part, kind)), ""))


def parsed(data: bytes) -> Element:
    root = ElementTree.fromstring(data)
    for element in root.iter():
        _drop_namespaces(element)
    return root


def value_of(element: Element | None, path: str) -> str | None:
    """The `val` of the element at a path, which is how Office gives most settings."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "")


def is_on(element: Element | None, path: str) -> bool:
    return value_of(element, path) not in (None, "0", "false", "off")


def all_words(name: str, data: bytes) -> str:
    """Every word in a package's XML, whether a reader would see it or not."""
    package = Package(name, data)
    blocks = ("p", "si", "c", "text", "threadedComment")
    roots = (package.xml(part) for part in package.names if part.endswith(".xml"))
    found = (one for root in roots for one in root.iter() if one.tag in blocks)
    return "\n".join("".join(one.itertext()) for one in found)


def _drop_namespaces(element: Element) -> None:
    element.tag = _local(element.tag)
    if element.attrib:
        element.attrib = {_local(name): value for name, value in element.attrib.items()}


@lru_cache(4096)
def _local(name: str) -> str:
    """A reference to a relationship keeps its prefix, since an element may have both ids."""
    namespace, _, local = name.rpartition("}")
    is_reference = namespace.endswith("/relationships") and "officeDocument" in namespace
    return f"r:{local}" if is_reference else local
