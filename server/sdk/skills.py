"""Wasm skills, as methods of the SDK."""

from dataclasses import dataclass
from typing import Any

from gofer.server.sdk.script_client import ScriptClient
from gofer.services.core.scripts.program_scripts import Result
from gofer.services.extensions.skills import manager, records
from gofer.services.extensions.skills.manifest import Manifest


@dataclass(frozen=True)
class SkillClient:
    _gofer: ScriptClient
    _kept: manager.Skills

    async def load(self, id: str, module: bytes, manifest: Any = None) -> dict[str, Any]:
        """Check a module, and keep it as the tool `skills.<id>`."""
        return dict(await self._kept.load(self._gofer.store, id, module, manifest))

    async def run(self, id: str, input: Any) -> Result:
        row = await self._gofer.store.read(records.find, records.checked_id(id))
        arguments = Manifest(**row.manifest).as_arguments(input)
        return await self._gofer.call(f"{records.SOURCE}.{row.id}", arguments)

    async def unload(self, id: str) -> None:
        await self._kept.unload(self._gofer.store, id)

    async def list(self) -> list[dict[str, Any]]:
        return [dict(skill) for skill in await self._kept.list(self._gofer.store)]
