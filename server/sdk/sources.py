"""Sources, as methods of the SDK."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from gofer.server.container import Container
from gofer.services.base.errors import GoferError
from gofer.services.base.people import scopes
from gofer.services.base.storage import OWNER, Store, tables
from gofer.services.extensions.sources import records
from gofer.services.extensions.sources.link import is_url


@dataclass(frozen=True)
class Sources:
    _container: Container
    _store: Store

    async def add(
        self,
        kind: str,
        name: str,
        location: str | Path,
        *,
        base_url: str | None = None,
        scope: str | None = None,
    ) -> None:
        """Add `tools.<name>.*` from a URL or a file. Adding the same again changes nothing.

        With the `scope` "organization", every person has it.
        """
        place = str(Path.cwd() / location) if isinstance(location, Path) else location
        by_owner = self._store.owner == OWNER
        if not by_owner and not is_url(place):
            raise GoferError("forbidden", "Only the owner can add a file or a program.")
        store = self._store.db.of(await self._store.read(scopes.to_change, scope))
        old = await store.first(tables.sources, name=name, kind=kind, location=place)
        if not old or old.options.get("base_url") != base_url:
            options = {"base_url": base_url}
            await self._container.sources.add(store, kind, name, place, options, by_owner=by_owner)

    async def sign_in(
        self, name: str, method: Literal["key", "bearer", "basic"], secret: str, **more: Any
    ) -> None:
        """Keep a source's secret. `more` may hold `provider`, `place`, `key_name` and `user`."""
        from pydantic import TypeAdapter

        from gofer.services.extensions.sources.signin.methods import Method

        given = {"name" if key == "key_name" else key: value for key, value in more.items()}
        given |= {"type": method, "secret": secret}
        source = await self._store.read(records.find, name)
        by_owner = self._store.owner == OWNER
        is_for_all = by_owner and not source.options.get("own_sign_in")
        store = self._store.db.of(source.owner) if is_for_all else self._store
        link = await self._container.sources.link(store, name)
        link.by_owner = by_owner
        adapter: TypeAdapter[Method] = TypeAdapter(Method, config={"hide_input_in_errors": True})
        await self._container.sign_ins.enter(link, adapter.validate_python(given), "")
        if source.status != "ready":
            await self._container.sources.refresh(store, name)

    async def remove(self, name: str, *, scope: str | None = None) -> None:
        store = self._store.db.of(await self._store.read(scopes.to_change, scope))
        await self._container.sources.remove(store, name)

    async def list(self) -> list[str]:
        return [row.name for row in await self._store.read(records.added)]
