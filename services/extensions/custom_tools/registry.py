"""Fetches a package and its dependencies from an npm registry. None of their code is run."""

import asyncio
import re
from collections import deque
from dataclasses import dataclass, field

from pydantic import BaseModel, Field, ValidationError

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.extensions.custom_tools import archives, versions
from gofer.services.extensions.custom_tools.compiler_process import built

NAME = r"(?:@[a-z0-9][\w.-]{0,99}/)?[A-Za-z0-9][\w.-]{0,99}"
MAX_PACKAGES = 100
MAX_BYTES = 60_000_000  # unpacked, with all dependencies
_ALIAS = re.compile(rf"npm:({NAME})(?:@(.*))?")
_BRIEF = {"Accept": "application/vnd.npm.install-v1+json, application/json"}


class _Archive(BaseModel):
    tarball: str
    integrity: str = ""


class _Release(BaseModel):
    dist: _Archive
    dependencies: dict[str, str] = {}
    peers: dict[str, str] = Field({}, alias="peerDependencies")
    optional_peers: dict[str, object] = Field({}, alias="peerDependenciesMeta")

    @property
    def needs(self) -> dict[str, str]:
        peers = {name: v for name, v in self.peers.items() if name not in self.optional_peers}
        return peers | self.dependencies


class _Listing(BaseModel):
    tags: dict[str, str] = Field({}, alias="dist-tags")
    versions: dict[str, object]  # only the one that is used must be sound


@dataclass
class Tree:
    """A `node_modules` folder, in memory."""

    files: dict[str, str] = field(default_factory=dict)
    pins: dict[str, str] = field(default_factory=dict)  # the hash of each name@version
    placed: dict[str, tuple[str, str]] = field(default_factory=dict)  # name and version, by folder
    size: int = 0

    def place_for(self, parent: str, alias: str, name: str, wanted: str) -> str | None:
        """Where a dependency goes. None if the one that its parent would find will do."""
        steps = parent.split("/node_modules/")
        above = ["/node_modules/".join(steps[:end]) + "/" for end in range(len(steps), 0, -1)]
        for folder in (*above, ""):
            if found := self.placed.get(f"{folder}node_modules/{alias}"):
                fits = found[0] == name and versions.best([found[1]], wanted)
                return None if fits else f"{parent}/node_modules/{alias}"
        return f"node_modules/{alias}"


@dataclass(frozen=True)
class Registry:
    npm: str | None
    jsr: str | None

    async def latest(self, name: str) -> str:
        return (await self._release(_on_npm(name), "latest"))[0]

    async def download(self, name: str, version: str) -> Tree:
        tree = Tree()
        waiting = deque([("", plain(name), _on_npm(name), version)])
        while waiting:
            parent, alias, name, wanted = waiting.popleft()
            if not (folder := tree.place_for(parent, alias, name, wanted)):
                continue
            if len(tree.placed) == MAX_PACKAGES:
                raise GoferError("too_large", f"It needs over {MAX_PACKAGES} packages.")
            version, release = await self._release(name, wanted)
            data = await self._get(name, release.dist.tarball, {})
            if not archives.verified(data, release.dist.integrity):
                message = f"{name}@{version} does not match a SHA-512 hash from the registry."
                raise GoferError("bad_hash", message)
            files, size = await asyncio.to_thread(archives.read, data, MAX_BYTES - tree.size)
            tree.size += size
            tree.files |= {f"{folder}/{path}": text for path, text in files.items()}
            tree.placed[folder] = name, version
            tree.pins[f"{name}@{version}"] = release.dist.integrity
            waiting += [(folder, one, *_source(one, to)) for one, to in release.needs.items()]
        return tree

    async def _release(self, name: str, wanted: str) -> tuple[str, _Release]:
        data = await self._get(name, f"{self._base(name)}/{name.replace('/', '%2f')}", _BRIEF)
        try:
            listing = await asyncio.to_thread(_Listing.model_validate_json, data)
            # An exact version is what the person approved, so no tag may stand for it.
            tagged = None if re.fullmatch(versions.EXACT, wanted) else listing.tags.get(wanted)
            exact = tagged or wanted
            version = exact if exact in listing.versions else versions.best(listing.versions, exact)
            if not version or (re.fullmatch(versions.EXACT, exact) and version != exact):
                latest = listing.tags.get("latest", "unknown")[:60]
                message = f"{name} has no version {wanted[:60]}. Its latest is {latest}."
                raise GoferError("not_found", message)
            return version, _Release.model_validate(listing.versions[version])
        except ValidationError:
            raise GoferError("bad_response", f"The registry's {name} is unreadable.") from None

    async def _get(self, name: str, url: str, headers: dict[str, str]) -> bytes:
        named = [self._base(name)]
        answer = await outbound.fetch(url, headers=headers, named=named, max_bytes=MAX_BYTES)
        if answer.status != 200:
            code = "not_found" if answer.status == 404 else "unreachable"
            raise GoferError(code, f"The registry answered with {answer.status} for {name}.")
        return answer.body

    def _base(self, name: str) -> str:
        if not name.startswith("@jsr/"):
            return str(self.npm or built("index")["registry"]).rstrip("/")
        if base := self.jsr or self.npm:
            return base.rstrip("/")
        fix = "Set GOFER_JSR_REGISTRY to the address of JSR's npm-compatible registry."
        raise GoferError("bad_setting", "No registry is set for JSR.", fix=fix)


def plain(name: str) -> str:
    """What a script imports."""
    return name.removeprefix("npm:").removeprefix("jsr:")


def _on_npm(name: str) -> str:
    return f"@jsr/{name[5:].replace('/', '__')}" if name.startswith("jsr:") else plain(name)


def _source(alias: str, wanted: str) -> tuple[str, str]:
    name = alias
    if other := _ALIAS.fullmatch(wanted):
        name, wanted = other[1], other[2] or ""
    if not re.fullmatch(NAME, alias) or not re.fullmatch(r"(?!\.)[\w .*^~<>=|+-]{0,200}", wanted):
        message = f"It depends on {alias[:100]}, which is not from the registry."
        raise GoferError("invalid_module", message)
    return name, wanted
