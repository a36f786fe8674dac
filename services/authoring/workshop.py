"""Puts this package's parts together."""

from collections.abc import Callable
from pathlib import Path

from services.authoring.calling import Custom
from services.authoring.checking import Checker
from services.authoring.compiling import Compiler
from services.authoring.engine import TypeScript
from services.authoring.modules import Modules
from services.authoring.packages import Latest, Packages
from services.authoring.registry import Registry
from services.authoring.tools import CustomTools
from services.sandbox import Sandbox
from services.toolbox import tools_of
from services.work.scripts import Scripts


class Workshop:
    def __init__(
        self,
        cache: Path,
        sandbox: Sandbox,
        registry: str | None,
        scripts: Callable[[], Scripts],
        jsr_registry: str | None = None,
    ) -> None:
        compiler, modules = Compiler(cache), Modules()
        checker = Checker(compiler, modules, lambda: scripts().toolbox.catalog)
        registries = Registry(registry, jsr_registry)
        self.engine = TypeScript(sandbox, modules)
        self.kind = Custom(scripts)
        self.tools = [
            *tools_of("customTools", CustomTools(checker, scripts)),
            *tools_of("packages", Packages(registries, compiler)),
            Latest(registries),
        ]
