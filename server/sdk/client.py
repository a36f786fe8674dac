"""The SDK's one object."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from gofer.server import features
from gofer.server.container import Container
from gofer.server.plugins import loader, validation
from gofer.server.plugins.feature import Feature
from gofer.server.sdk import functions
from gofer.server.sdk.history import History
from gofer.server.sdk.model_tools import Ask, ModelTools
from gofer.server.sdk.script_client import ScriptClient
from gofer.server.sdk.skills import SkillClient
from gofer.server.sdk.sources import Sources
from gofer.server.settings import Settings, load
from gofer.services.base import preferences
from gofer.services.base.clock import system_clock
from gofer.services.base.errors import GoferError
from gofer.services.base.people import directory
from gofer.services.base.storage import OWNER

if TYPE_CHECKING:
    from fastapi import FastAPI

    from gofer.server.http.auth import Identify

T = TypeVar("T")


class Gofer(ScriptClient):
    """One person's tools, scripts and approvals. Use it with `async with`, or `mount` it."""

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
        self._container = Container(load(home=home, **settings), feature_loader(), system_clock)
        self.person = OWNER
        self._cleanup.push_async_exit(self._container)

    async def __aenter__(self) -> Self:
        self._container.features.load()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._cleanup.aclose()

    def add_tools(self, name: str, *given: Callable[..., Any]) -> None:
        """Give every person these functions, in this process only. See `gofer.tools`."""
        registry, tools = self._container.features, functions.tools(name, *given)
        if registry.is_loading:
            raise GoferError("bad_plugin", "A plugin gives its tools as Plugin(tools=...).")
        validation.check_tools(tools, registry.tool_names())
        registry.add(name, Feature(tools=functions.bound(tools, self._container)))
        self._container.toolbox.catalog.refresh()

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
        if self.person == OWNER:
            return None
        person = await self.store.read(directory.find, self.person)
        source, _, user = (person.subject or "").partition(" ")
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
        for name, plugin in self._container.features.named:
            if plugin.methods and which in (name, plugin.methods):
                return plugin.methods(self)
        wanted = getattr(which, "__name__", which)
        raise GoferError("not_found", f"No plugin that is on gives {wanted}: see `gofer plugins`.")

    @property
    def sources(self) -> Sources:
        return Sources(self._container, self.store)

    @property
    def skills(self) -> SkillClient:
        return SkillClient(self, self._container.skills)

    @property
    def history(self) -> History:
        return self.plugin(History)


def feature_loader(
    more: Sequence[Callable[[Container], Feature]] = (),
) -> Callable[[Container], None]:
    """Adds the built-in features, `more`, and the plugins, which are each handed a `Gofer`."""

    def load_features(container: Container) -> None:
        registry = container.features
        for name, feature in features.built_in(container).items():
            registry.add(name, feature)
        registry.add("history", Feature(methods=History))
        for build in more:
            registry.add(build.__name__, build(container))
        for name in dict.fromkeys(container.settings.plugins):
            if plugin := loader.load(name, registry, Gofer.over(container, OWNER)):
                registry.add(name, replace(plugin, tools=functions.bound(plugin.tools, container)))

    return load_features
