"""What was done, as methods of the SDK."""

from dataclasses import dataclass
from typing import Any

from gofer.server.sdk.script_client import ScriptClient
from gofer.services.features import activity


@dataclass(frozen=True)
class History:
    gofer: ScriptClient

    async def calls(self, tool: str | None = None, limit: int = 30) -> list[dict[str, Any]]:
        """Tool calls, newest first."""
        where: dict[str, Any] = dict(agent=None, status=None, tool=tool, before=None, limit=limit)
        return [dict(call) for call in await self.gofer.store.read(activity.find_calls, **where)]

    async def runs(self, agent: str | None = None, limit: int = 30) -> list[dict[str, Any]]:
        """Agents' runs, newest first."""
        where: dict[str, Any] = dict(agent=agent, status=None, tool=None, before=None, limit=limit)
        return [dict(run) for run in await self.gofer.store.read(activity.find_runs, **where)]
