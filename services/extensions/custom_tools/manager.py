"""Puts this package's parts together."""

from pathlib import Path

from gofer.services.core.sandbox import Sandbox
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.toolbox import tools_of
from gofer.services.extensions.custom_tools.calls import Custom
from gofer.services.extensions.custom_tools.compiler_process import Compiler
from gofer.services.extensions.custom_tools.engine import TypeScript
from gofer.services.extensions.custom_tools.modules import Modules
from gofer.services.extensions.custom_tools.packages import Latest, Packages
from gofer.services.extensions.custom_tools.registry import Registry
from gofer.services.extensions.custom_tools.tools import CustomTools
from gofer.services.extensions.custom_tools.type_check import Checker


class Workshop:
    def __init__(
        self,
        cache: Path,
        sandbox: Sandbox,
        registry: str | None,
        scripts: Scripts,
        jsr_registry: str | None = None,
    ) -> None:
        compiler, modules = Compiler(cache), Modules()
        checker = Checker(compiler, modules, scripts.toolbox.catalog)
        registries = Registry(registry, jsr_registry)
        self.engine = TypeScript(sandbox, modules)
        self.kind = Custom(scripts)
        self.tools = [
            *tools_of("customTools", CustomTools(checker, scripts)),
            *tools_of("packages", Packages(registries, compiler)),
            Latest(registries),
        ]
