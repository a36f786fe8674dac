"""The part of the SDK that runs one person's scripts and decides on their approvals."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from typing import Any, Self

from gofer.server.container import Container
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store
from gofer.services.base.text import jsontext
from gofer.services.core.scripts import single_call
from gofer.services.core.scripts.program_scripts import Approval, ProgramScripts, Result, with_data
from gofer.services.core.scripts.scripts import TYPESCRIPT
from gofer.services.core.toolbox import Caller
from gofer.services.core.toolbox.catalog import ToolInfo


class ScriptClient:
    """`Gofer` adds the rest. The SDK's other classes need only this much of it."""

    person: str
    """The id of the person whose view this is."""
    _container: Container
    _cleanup: AsyncExitStack

    @classmethod
    def over(cls, container: Container, person: str) -> Self:
        """A view of a Gofer that something else has opened, and will close."""
        view = cls.__new__(cls)
        view._container, view.person, view._cleanup = container, person, AsyncExitStack()
        return view

    async def search(self, query: str, limit: int = 5) -> list[ToolInfo]:
        """Find tools by what they do, best first."""
        return await self._container.toolbox.catalog.search(Caller(self.store), query, limit)

    async def run(
        self,
        code: str,
        *,
        id: str | None = None,
        timeout: float | None = None,
        env: Mapping[str, str] | None = None,
        files: Mapping[str, str] | None = None,
    ) -> Result:
        """Run the body of an async TypeScript function, until it ends or needs an approval.

        The same `id` again resumes it, or gives its result. `env` and `files` are its globals.
        """
        code = with_data(code, env or {}, files or {})
        return await self._program_scripts.start(code, TYPESCRIPT, id, timeout)

    async def call(self, path: str, arguments: Any = None, *, id: str | None = None) -> Result:
        """Call one tool, as a script would: it may need an approval too."""
        try:
            code = single_call.code(path, jsontext.cleaned({} if arguments is None else arguments))
        except (TypeError, ValueError) as error:
            raise GoferError("invalid_arguments", f"The arguments are not JSON: {error}.") from None
        return await self._program_scripts.start(code, single_call.LANGUAGE, id)

    async def run_plan(self, plan: Mapping[str, Any], *, id: str | None = None) -> Result:
        """Run `{steps, context}`. The output is `{success, steps}`."""
        return await self.call("plans.run", dict(plan), id=id)

    async def approvals(self) -> list[Approval]:
        """What the scripts that were begun through the SDK wait for."""
        return await self._program_scripts.waiting()

    async def approve(self, approval: Approval) -> Result:
        """Pass on a person's yes. The script goes on, and repeats no call."""
        return await self._program_scripts.decide(approval, True)

    async def decline(self, approval: Approval, comment: str = "") -> Result:
        """The script goes on, and that call throws an error with the code `declined`."""
        return await self._program_scripts.decide(approval, False, comment)

    async def resume(self, id: str) -> Result:
        """Go on with a script after a crash, or after a decision on Gofer's page."""
        return await self._program_scripts.resume(id)

    @property
    def store(self) -> Store:
        return self._container.db.of(self.person)

    @property
    def _program_scripts(self) -> ProgramScripts:
        return ProgramScripts(self._container.scripts, self.store)
