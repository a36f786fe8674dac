"""Search and execute, as function tools for a program's own model loop."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from gofer.server.sdk.script_client import ScriptClient
from gofer.services.base.errors import GoferError
from gofer.services.base.text import jsontext
from gofer.services.core.sandbox import ScriptResult
from gofer.services.core.scripts import scripts
from gofer.services.core.scripts.program_scripts import Approval
from gofer.services.core.toolbox import tool
from gofer.services.core.toolbox.catalog import SearchLimit
from gofer.services.extensions.external_clients import OfferedTools

Ask = Callable[[Approval], bool | Awaitable[bool]]


class ModelTools:
    """The two function tools, `search` and `execute`, for a program's own model loop."""

    def __init__(self, gofer: ScriptClient, ask: Ask | None) -> None:
        self._gofer, self._ask = gofer, ask
        self._tools = OfferedTools(self)

    @property
    def definitions(self) -> list[Any]:
        """The `tools` of a Chat Completions request."""
        described = (
            {"name": name, "description": one.description, "parameters": one.input_schema}
            for name, one in self._tools.by_name.items()
        )
        return [{"type": "function", "function": function} for function in described]

    async def call(self, name: str, arguments: str | dict[str, Any]) -> str:
        """The content of the `tool` message. A model's mistake is told to it, not raised."""
        try:
            given = jsontext.loads(arguments) if isinstance(arguments, str) else arguments
        except ValueError as error:
            return f"Failed: the arguments are not JSON: {error}."
        try:
            return str(await self._tools.call(name, given))
        except GoferError as error:
            return f"Failed: {error}"

    @tool(effect="read")
    async def search(self, query: str, limit: SearchLimit = 5) -> str:
        """Find tools by what they do. A hit's signature is enough to call it from `execute`."""
        return jsontext.dumps([hit.model_dump() for hit in await self._gofer.search(query, limit)])

    @tool(effect="send")
    async def execute(self, code: str) -> str:
        """Run TypeScript that calls the tools that `search` finds, as `await tools.a.b({ c })`.

        It has no network or files, only `tools`. What it returns and prints comes back.

        Args:
            code: The body of an async function.
        """
        result = await self._gofer.run(code)
        while result.approvals:
            answer = self._ask(result.approvals[0]) if self._ask else False
            answer = await answer if inspect.isawaitable(answer) else answer
            decide = self._gofer.approve if answer is True else self._gofer.decline
            result = await decide(result.approvals[0])
        return scripts.report(ScriptResult(**dict(result), variables={}, is_final_answer=False))
