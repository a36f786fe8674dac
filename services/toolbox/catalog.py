"""The tools that exist, and the two tools that find them."""

import difflib
import re
from functools import cached_property
from typing import Annotated

from pydantic import Field

from services.errors import GoferError
from services.toolbox import typescript
from services.toolbox.tool import Shape, Tool, tool, tools_of


class ToolInfo(Shape):
    path: str
    description: str
    signature: str


class Catalog:
    def __init__(self, tools: list[Tool]) -> None:
        self._tools = {tool.path: tool for tool in [*tools_of("", self), *tools]}

    @tool(effect="read")
    async def search(
        self, query: str, limit: Annotated[int, Field(ge=1, le=50)] = 5
    ) -> list[ToolInfo]:
        """Find tools by what they do, best first."""
        wanted = _stems(query)

        def score(tool: Tool) -> int:
            weighted = [(3, tool.path), (1, tool.description), (1, tool.description[:20])]
            return sum(weight * len(wanted & _stems(text)) for weight, text in weighted)

        ranked = sorted(filter(score, self.offered()), key=score, reverse=True)
        return [_info(tool) for tool in ranked[:limit]]

    @tool(effect="read")
    async def describe(self, path: str) -> ToolInfo:
        """One tool's types, by a path such as "triggers.create"."""
        return _info(self.find(path.removeprefix("tools.")))

    @cached_property
    def types(self) -> str:
        return typescript.declarations(tool for tool in self.offered() if tool.listed)

    def offered(self) -> list[Tool]:
        return [tool for tool in self._tools.values() if not tool.hidden]

    def find(self, path: str, *, hidden_too: bool = False) -> Tool:
        found = self._tools.get(path)
        if found and (hidden_too or not found.hidden):
            return found
        near = difflib.get_close_matches(path[:200], [tool.path for tool in self.offered()], 1)
        fix = f"Did you mean tools.{near[0]}?" if near else "Find one with tools.search({ query })."
        raise GoferError("unknown_tool", f"There is no tool {path[:200]}.", fix=fix)


def _info(tool: Tool) -> ToolInfo:
    signature = typescript.signature(tool)
    return ToolInfo(path=tool.path, description=tool.description, signature=signature)


def _stems(text: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}", text)
    return {word.lower().removesuffix("s")[:5] for word in words}
