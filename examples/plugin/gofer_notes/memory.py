"""A place for secrets that never reaches the disk. After a restart, sign in again."""

import gofer


class InMemory:
    read_only = False

    def __init__(self) -> None:
        self._secrets: dict[tuple[str, str], str | None] = {}

    async def get(self, store: gofer.Store, name: str) -> str | None:
        return self._secrets.get((store.owner, name))

    async def put(self, store: gofer.Store, name: str, value: str | None) -> None:
        self._secrets[store.owner, name] = value
