"""What was done, as methods of the SDK."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gofer.services.features import activity

if TYPE_CHECKING:
    from gofer.server.sdk.client import Gofer


@dataclass(frozen=True)
class History:
    gofer: "Gofer"

    async def calls(self, tool: str | None = None, limit: int = 30) -> list[dict[str, Any]]:
        """Tool calls, newest first."""
        where: dict[str, Any] = dict(agent=None, status=None, tool=tool, before=None, limit=limit)
        return [dict(call) for call in await self.gofer.store.read(activity.calls_where, **where)]

    async def runs(self, agent: str | None = None, limit: int = 30) -> list[dict[str, Any]]:
        """Agents' runs, newest first."""
        where: dict[str, Any] = dict(agent=agent, status=None, tool=None, before=None, limit=limit)
        return [dict(run) for run in await self.gofer.store.read(activity.runs_where, **where)]
