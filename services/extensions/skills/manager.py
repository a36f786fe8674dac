"""Loads, lists, runs and unloads skills, for a person or a program."""

import asyncio
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store
from gofer.services.base.text import jsontext
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.extensions.plans.tools import Plans
from gofer.services.extensions.skills import binary, records
from gofer.services.extensions.skills.engine import SkillEngine, SkillKind
from gofer.services.extensions.skills.manifest import Manifest, check_against_schema, read
from gofer.services.extensions.skills.runner import WasmRunner, hash_of


class Skills:
    def __init__(self, runner: WasmRunner, scripts: Scripts) -> None:
        self.runner = runner
        self.engine, self.kind = SkillEngine(self.runner), SkillKind(scripts)
        self._plans = Plans(scripts)

    async def load(
        self, store: Store, skill_id: str | None, module: bytes | None, manifest: Any = None
    ) -> records.SkillView:
        """Checks a module and stores it.

        Without `manifest`, the module's own is used, or else one that takes any input.
        """
        skill_id, module = records.checked_id(skill_id), bytes(module or b"")
        await store.read(records.check_free, skill_id)
        binary.check(module)
        described = await asyncio.to_thread(read, module, manifest)
        await self.runner.check(module)
        return await store.write(records.add, skill_id, hash_of(module), described, module)

    async def unload(self, store: Store, skill_id: str | None) -> None:
        await store.write(records.remove, records.checked_id(skill_id))

    async def get(self, store: Store, skill_id: str | None) -> records.SkillView:
        return records.view_of(await store.read(records.find, records.checked_id(skill_id)))

    async def list(self, store: Store) -> list[records.SkillView]:
        return [records.view_of(row) for row in await store.read(records.listed)]

    async def count(self, store: Store) -> int:
        return len(await store.read(records.listed))

    async def can_execute(self, store: Store, skill_id: str | None) -> bool:
        """Returns whether the skill is loaded, and no policy blocks it outright."""
        return await store.read(records.is_usable, skill_id or "")

    async def execute(self, store: Store, skill_id: str | None, value: Any) -> Any:
        """Runs a skill and returns its output.

        If it must wait for an approval, this raises, and the server finishes the call later.
        """
        row = await store.read(records.find, records.checked_id(skill_id))
        manifest = Manifest(**row.manifest)
        arguments = await asyncio.to_thread(_arguments, manifest, value)
        return await self._plans.call(store, f"{records.SOURCE}.{row.id}", arguments)


def _arguments(manifest: Manifest, value: Any) -> Any:
    try:
        value = jsontext.cleaned(value)
    except (TypeError, ValueError) as error:
        raise GoferError("bad_input", f"The skill's input is not JSON: {error}.") from None
    check_against_schema(value, manifest.input, "input")
    return manifest.as_arguments(value)
