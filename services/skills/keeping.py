from collections.abc import Callable
from pathlib import Path
from typing import Any

from services.scripts import Scripts


class Skills:
    def __init__(
        self,
        cache: Path,
        seconds: float,
        memory_mb: int,
        calls: int,
        scripts: Callable[[], Scripts],
    ) -> None:
        self.engine: Any = None
        self.kind: Any = None
