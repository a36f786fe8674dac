"""Checks a custom tool against the real types of the tools and the modules that it names."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx
from gofer.services.core.toolbox import Shape, Tool, typescript
from gofer.services.core.toolbox.catalog import Catalog
from gofer.services.extensions.custom_tools.compiler_process import TypeScriptCompiler
from gofer.services.extensions.custom_tools.modules import ModuleLoader

MAX_ERRORS = 20
_PATH = re.compile(r"""\btools((?:\s*\.\s*[\w$]+|\[["'][\w$-]+["']\])+)""")


class Mistake(Shape):
    line: int
    message: str


@dataclass(frozen=True)
class TypeChecker:
    compiler: TypeScriptCompiler
    modules: ModuleLoader
    catalog: Catalog

    async def check(self, store: Store, source: str) -> tuple[list[Mistake], dict[str, Any]]:
        """Returns the type errors, and the compiled tool if there are none.

        A compiled tool has a `description`, an `input`, an `output`, its `code` and a source `map`.
        """
        found = await self.compiler.run("check", **await store.read(self._job, source))
        errors = found["errors"][:MAX_ERRORS]
        mistakes = [Mistake(line=one["line"], message=one["message"][:1000]) for one in errors]
        return mistakes, found.get("tool", {})

    async def compiled(self, store: Store, source: str, outcome: str) -> dict[str, Any]:
        mistakes, compiled = await self.check(store, source)
        if mistakes:
            lines = "".join(f"\nLine {one.line}: {one.message}" for one in mistakes)
            raise GoferError("invalid_tool", f"The tool was not {outcome}.{lines}")
        return compiled

    def _job(self, tx: Tx, source: str) -> dict[str, Any]:
        paths = {".".join(re.findall(r"[\w$-]+", path)) for path in _PATH.findall(source)}
        tools = {tool.path: tool for path in sorted(paths) for tool in self._tools(tx, path)}
        job = self.modules.for_compiler(tx, source)
        job["files"]["/tools.d.ts"] = typescript.declarations(tools.values())
        return {"source": source, **job}

    def _tools(self, tx: Tx, path: str) -> list[Tool]:
        """Finds the tool at a path, or else its source's tools, for the compiler to suggest."""
        with suppress(GoferError):
            return [self.catalog.find(tx, path)]
        with suppress(GoferError):
            return self.catalog.offered(tx, path.partition(".")[0])
        return []
