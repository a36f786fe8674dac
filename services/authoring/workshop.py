from collections.abc import Callable
from pathlib import Path
from typing import Any

from services.authoring.engine import TypeScript
from services.sandbox import Sandbox
from services.scripts import Scripts
from services.toolbox import Tool


class Workshop:
    def __init__(
        self, cache: Path, sandbox: Sandbox, registry: str | None, scripts: Callable[[], Scripts]
    ) -> None:
        self.engine = TypeScript(sandbox)
        self.kind: Any = None
        self.tools: list[Tool] = []
