"""Assembles what custom tools need: a script engine, a kind of source and the agent's tools."""

from pathlib import Path

from gofer.services.core.sandbox import Sandbox
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.toolbox import tools_of
from gofer.services.extensions.custom_tools.calls import CustomToolKind
from gofer.services.extensions.custom_tools.compiler_process import TypeScriptCompiler
from gofer.services.extensions.custom_tools.engine import TypeScriptEngine
from gofer.services.extensions.custom_tools.modules import ModuleLoader
from gofer.services.extensions.custom_tools.packages import LatestVersionTool, PackageTools
from gofer.services.extensions.custom_tools.registry import PackageRegistry
from gofer.services.extensions.custom_tools.tools import CustomTools
from gofer.services.extensions.custom_tools.type_check import TypeChecker


class CustomToolManager:
    def __init__(
        self,
        cache: Path,
        sandbox: Sandbox,
        registry: str | None,
        scripts: Scripts,
        jsr_registry: str | None = None,
    ) -> None:
        compiler, modules = TypeScriptCompiler(cache), ModuleLoader()
        checker = TypeChecker(compiler, modules, scripts.toolbox.catalog)
        registries = PackageRegistry(registry, jsr_registry)
        self.engine = TypeScriptEngine(sandbox, modules)
        self.kind = CustomToolKind(scripts)
        self.tools = [
            *tools_of("customTools", CustomTools(checker, scripts)),
            *tools_of("packages", PackageTools(registries, compiler)),
            LatestVersionTool(registries),
        ]
