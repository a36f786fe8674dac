"""Lists the packages that a person's scripts may import, and loads their files."""

import re
from dataclasses import dataclass
from typing import Any

from gofer.services.base.bounded_cache import BoundedCache
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import packages
from gofer.services.extensions.custom_tools.compiler_process import built_asset

MAY_IMPORT = re.compile(r"\b(?:import|require)\b")
# Finds imported names without parsing. A false match is harmless, since it only sends a module that
# is allowed anyway. The optional backslash is for code that is embedded in JSON.
_SPECIFIER = re.compile(r"""\b(?:from|import|require)[\s(]{0,40}\\?["'`]([\w@:/.^~-]{1,300})""")
_DECORATION = re.compile(r"^(?:npm|jsr):/?|(?<=\w)@[^/]*")


def allowed(tx: Tx) -> dict[str, dict[str, Any]]:
    """Returns the details of each importable package, by name.

    These are the defaults, less those removed, plus those installed. Only an installed package has
    a `revision`.
    """
    rows = tx.all(packages, columns=[packages.c.name, packages.c.details])
    known = built_asset("index")["packages"] | {row.name: row.details for row in rows}
    return {name: known[name] for name in sorted(known) if not known[name].get("removed")}


@dataclass(frozen=True)
class _Import:
    """One import in a script, resolved to a file of an allowed package."""

    written: str
    specifier: str
    package: str
    entry: str
    content: dict[str, Any]


class ModuleLoader:
    """Gathers the imported packages' code for the runner, and their types for the compiler."""

    def __init__(self) -> None:
        self._contents: BoundedCache[str, dict[str, Any]] = BoundedCache(8)

    def for_runner(self, tx: Tx, code: str) -> dict[str, Any]:
        """Returns the files that the code's imports lead to, and no others."""
        known, entries, files = allowed(tx), {}, {}
        for one in self._named(tx, known, code):
            entries[one.written], waiting = f"{one.package}/{one.entry}", [one.entry]
            while waiting:
                if (key := f"{one.package}/{(path := waiting.pop())}") not in files:
                    file = one.content["files"][path]
                    requires = {
                        name: f"{one.package}/{to}" for name, to in file["requires"].items()
                    }
                    files[key] = {"code": file["code"], "requires": requires}
                    waiting += file["requires"].values()
        return {"allowed": _offered(known), "entries": entries, "files": files}

    def for_compiler(self, tx: Tx, code: str) -> dict[str, Any]:
        known, imports, files = allowed(tx), {}, dict(built_asset("libraries"))
        for one in self._named(tx, known, code):
            root = f"/packages/{one.package}"
            imports[one.written] = one.specifier, f"{root}/index.ts"
            files |= {f"{root}/{path}": text for path, text in one.content["types"].items()}
        return {"allowed": _offered(known), "imports": imports, "files": files}

    def _named(self, tx: Tx, known: dict[str, dict[str, Any]], code: str) -> list[_Import]:
        return [
            _Import(written, specifier, name, entry, self._content(tx, name, details))
            for written in set(_SPECIFIER.findall(code))
            for specifier in [_DECORATION.sub("", written)]
            for name, details in known.items()
            if (entry := details["entries"].get(specifier))
        ]

    def _content(self, tx: Tx, name: str, details: dict[str, Any]) -> dict[str, Any]:
        if "revision" not in details:
            return dict(built_asset(name))
        if (content := self._contents.get(details["revision"])) is None:
            content = self._contents[details["revision"]] = (
                tx.one(packages, name=name).content or {}
            )
        return content


def _offered(known: dict[str, dict[str, Any]]) -> list[str]:
    """Names each package for error messages, by its first module if it has no main one."""
    return [next(iter(details["entries"])) for details in known.values()]
