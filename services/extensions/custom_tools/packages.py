"""The tools that change what a script may import."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, new_id
from gofer.services.base.storage.tables import packages
from gofer.services.core.toolbox import Caller, Shape, Tool, tool
from gofer.services.extensions.custom_tools import modules, versions
from gofer.services.extensions.custom_tools.compiler_process import TypeScriptCompiler, built_asset
from gofer.services.extensions.custom_tools.registry import NAME, PackageRegistry, import_name

SECONDS = 50  # An install must end within the calling script's own time limit.
Name = Annotated[str, Field(pattern=rf"^(?:npm:|jsr:)?{NAME}$")]
Version = Annotated[str, Field(pattern=rf"^{versions.EXACT}$")]


class Package(Shape):
    name: str
    version: str
    allowed: bool
    """False for a default that the person removed."""
    pins: dict[str, str]
    """The hash of each name@version that was installed. Empty for a default."""


def _latest_card(tx: Tx, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return "Look up a package", {"Name": arguments["name"]}


class LatestVersionTool(Tool):
    """The tool `packages.latest`. It is a class because it declares what it sends to a registry."""

    leaks = "The name goes to a public registry, and you did not type it."

    def __init__(self, registry: PackageRegistry) -> None:
        super().__init__("packages.latest", self.latest, "read", listed=False, card=_latest_card)
        self._registry = registry

    async def latest(self, name: Name) -> str:
        """Give the latest version of an npm or JSR package, to install it by."""
        return await self._registry.latest(name)

    def passes_on(self, arguments: dict[str, Any]) -> list[str]:
        return [str(arguments.get("name", ""))]


@dataclass(frozen=True)
class PackageTools:
    registry: PackageRegistry
    compiler: TypeScriptCompiler

    @tool(effect="read", listed=False)
    def list_(self, tx: Tx) -> list[Package]:
        """List the packages (modules, libraries) that a script or a custom tool may import."""
        allowed = modules.allowed(tx)
        known = sorted((built_asset("index")["packages"] | allowed).items())
        return [_package(name, details, name in allowed) for name, details in known]

    @tool(effect="send", listed=False, resumable=True, standing="change what scripts can import")
    async def install(self, caller: Caller, name: Name, version: Version) -> Package:
        """Install an npm or JSR package, so that later scripts may import it.

        It runs in the sandbox, with no network, files or Node modules.

        Args:
            name: Such as "csv-parse" or "jsr:@std/csv".
            version: An exact one, such as `packages.latest` gives.
        """
        key, default = import_name(name), built_asset("index")["packages"].get(import_name(name))
        if default and default["version"] == version:
            await caller.store.write(_keep, key, None, None)
            return _package(key, default, True)
        before = (await caller.store.read(modules.allowed)).get(key, {})
        if (before.get("origin"), before.get("version")) == (name.removeprefix("npm:"), version):
            # The stored hashes stand, whatever the registry serves now.
            return _package(key, before, True)
        try:
            async with asyncio.timeout(SECONDS):
                details, content = await self._fetch(name, version)
        except TimeoutError:
            raise GoferError(
                "limit", f"{key} was not installed: it took over {SECONDS} s."
            ) from None
        except GoferError as error:
            raise GoferError(error.code, f"{key} was not installed. {error}") from None
        await caller.store.write(_keep, key, details, content)
        return _package(key, details, True)

    @tool(effect="send", listed=False, standing="change what scripts can import")
    def remove(self, tx: Tx, name: Name) -> None:
        """Take a package off the list. Scripts and custom tools that import it then fail."""
        if (key := import_name(name)) not in modules.allowed(tx):
            raise GoferError("not_found", f"{key} is not on the list.")
        _keep(tx, key, {"removed": True} if key in built_asset("index")["packages"] else None, None)

    async def _fetch(self, name: str, version: str) -> tuple[dict[str, Any], dict[str, Any]]:
        tree = await self.registry.download(name, version)
        code = {path: text for path, text in tree.files.items() if not path.endswith("ts")}
        packed = await self.compiler.run("pack", name=import_name(name), files=code)
        if not packed["entries"]:
            raise GoferError("invalid_module", "It has no JavaScript to import.")
        types = {p: text for p, text in tree.files.items() if p.endswith(("ts", "/package.json"))}
        details = {"origin": name.removeprefix("npm:"), "version": version, "pins": tree.pins}
        details |= {"entries": packed["entries"], "revision": new_id()}
        return details, {"files": packed["files"], "types": types}


def _keep(tx: Tx, name: str, details: dict[str, Any] | None, content: Any) -> None:
    tx.delete(packages, name=name)
    if details:
        tx.insert(packages, name=name, details=details, content=content)
    tx.emit("changed", what="packages")


def _package(name: str, details: dict[str, Any], allowed: bool) -> Package:
    pins = details.get("pins", {})
    return Package(name=name, version=details["version"], allowed=allowed, pins=pins)
