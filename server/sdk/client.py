"""The SDK's one object."""

from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from gofer.server.container import Container
from gofer.server.sdk import functions
from gofer.server.sdk.history import History
from gofer.server.sdk.model_tools import Ask, ModelTools
from gofer.server.sdk.skills import Skills
from gofer.server.sdk.sources import Sources
from gofer.server.settings import Settings, load
from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.people import directory
from gofer.services.base.storage import OWNER, Store
from gofer.services.base.text import jsontext
from gofer.services.core.scripts import single_call
from gofer.services.core.scripts.executions import Approval, Executions, Result, with_data
from gofer.services.core.scripts.scripts import TYPESCRIPT
from gofer.services.core.toolbox import Caller
from gofer.services.core.toolbox.catalog import ToolInfo

if TYPE_CHECKING:
    from fastapi import FastAPI

    from gofer.server.http.auth import Identify

T = TypeVar("T")


class Gofer:
    """One person's tools, scripts and approvals. Use it with `async with`, or `mount` it."""

    person: str
    """The id of the person whose view this is."""

    def __init__(self, home: str | Path | None = None, **settings: Any) -> None:
        """The owner's view of a data folder, or of a throwaway one.

        `settings` are the `GOFER_*` settings in lower case, and win over the environment.
        """
        if unknown := sorted(settings.keys() - Settings.model_fields.keys()):
            raise GoferError("bad_setting", f"{unknown[0]} is not a setting.")
        self._cleanup = AsyncExitStack()
        if home is None:
            home = self._cleanup.enter_context(TemporaryDirectory(prefix="gofer-"))
            # Or it would use the environment's database, and fetch a model each time.
            settings = {"database_url": None, "embeddings": False, **settings}
        self._container, self.person = Container(load(home=home, **settings)), OWNER
        self._cleanup.push_async_exit(self._container)

    @classmethod
    def over(cls, container: Container, person: str) -> Self:
        """A view of a Gofer that something else has opened, and will close."""
        view = cls.__new__(cls)
        view._container, view.person, view._cleanup = container, person, AsyncExitStack()
        return view

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._cleanup.aclose()

    def add_tools(self, name: str, *given: Callable[..., Any]) -> None:
        """Give every person these functions, in this process only. See `gofer.tools`."""
        self._container.add_tools(functions.tools(name, *given))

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
        return await self._executions.start(code, TYPESCRIPT, id, timeout)

    async def call(self, path: str, arguments: Any = None, *, id: str | None = None) -> Result:
        """Call one tool, as a script would: it may need an approval too."""
        try:
            code = single_call.code(path, jsontext.cleaned({} if arguments is None else arguments))
        except (TypeError, ValueError) as error:
            raise GoferError("invalid_arguments", f"The arguments are not JSON: {error}.") from None
        return await self._executions.start(code, single_call.LANGUAGE, id)

    async def run_plan(self, plan: Mapping[str, Any], *, id: str | None = None) -> Result:
        """Run `{steps, context}`. The output is `{success, steps}`."""
        return await self.call("plans.run", dict(plan), id=id)

    async def approvals(self) -> list[Approval]:
        """What the scripts that were begun through the SDK wait for."""
        return await self._executions.waiting()

    async def approve(self, approval: Approval) -> Result:
        """Pass on a person's yes. The script goes on, and repeats no call."""
        return await self._executions.decide(approval, True)

    async def decline(self, approval: Approval, comment: str = "") -> Result:
        """The script goes on, and that call throws an error with the code `declined`."""
        return await self._executions.decide(approval, False, comment)

    async def resume(self, id: str) -> Result:
        """Go on with a script after a crash, or after a decision on Gofer's page."""
        return await self._executions.resume(id)

    def model_tools(self, ask: Ask | None = None) -> ModelTools:
        """For your own model loop. `ask` returns True to approve; without it all is declined."""
        return ModelTools(self, ask)

    def mount(self, app: "FastAPI", prefix: str, *, identify: "Identify") -> None:
        """Serve the whole assistant in `app`, which then opens and closes it.

        `identify` gives the id of a request's user in your program, or None to refuse it.
        """
        from gofer.server.sdk.mount import mount

        mount(app, prefix, self._container, identify, self)

    async def user(self) -> str | None:
        """What `identify` gave for this person, if they are one of your program's users."""
        row = self.person != OWNER and await self.store.read(directory.find, self.person)
        source, _, user = ((row and row.subject) or "").partition(" ")
        return user if source == "host" else None

    async def kept(self, name: str, default: Any = None) -> Any:
        """What `keep` stored for this person."""
        return await self.store.read(preferences.get, f"kept:{name}", default)

    async def keep(self, name: str, value: Any) -> None:
        """Store a small JSON value for this person."""
        await self.store.write(preferences.put, f"kept:{name}", value)

    @overload
    def plugin(self, which: type[T]) -> T: ...
    @overload
    def plugin(self, which: str) -> Any: ...
    def plugin(self, which: type[T] | str) -> Any:
        """A plugin's methods, by their class or by the plugin's name."""
        for name, plugin in self._container.plugins.enabled.items():
            if plugin.methods and which in (name, plugin.methods):
                return plugin.methods(self)
        wanted = getattr(which, "__name__", which)
        raise GoferError("not_found", f"No plugin that is on gives {wanted}: see `gofer plugins`.")

    @property
    def sources(self) -> Sources:
        return Sources(self._container, self.store)

    @property
    def skills(self) -> Skills:
        return Skills(self, self._container.skills)

    @property
    def history(self) -> History:
        return self.plugin(History)

    @property
    def store(self) -> Store:
        return self._container.db.of(self.person)

    @property
    def _executions(self) -> Executions:
        return Executions(self._container.scripts, self.store)
