"""A person's tools, lent to a model outside Gofer. It can ask for an approval, never give one."""

import asyncio
import time
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from gofer.services.base.storage import Store, new_id
from gofer.services.core.sandbox import ScriptResult
from gofer.services.core.scripts import scripts
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.toolbox import Caller, tool
from gofer.services.core.toolbox.approvals import WAITING

PATIENCE = 20  # seconds that `result` waits for a script that has been approved


@dataclass(frozen=True)
class Lent:
    scripts: Scripts
    store: Store
    client: str  # only the client that began a script can collect its result
    address: str  # of the page on which the person decides
    token_id: str | None = None  # of the client, if it came with one

    @tool(effect="read")
    async def search(self, query: str, limit: Annotated[int, Field(ge=1, le=50)] = 5) -> Any:
        """Find the person's tools (mail, calendar, reminders, connected APIs) by what they do.

        Each hit has a TypeScript signature, which is enough to call it from `execute`.
        """
        hits = await self.scripts.toolbox.catalog.search(Caller(self.store), query, limit)
        return {"tools": [hit.model_dump() for hit in hits]}

    @tool(effect="send")
    async def execute(self, code: str) -> Any:
        """Run TypeScript that calls the person's tools, as `await tools.mail.search({ query })`.

        It has no network or files, only `tools`. What it returns and prints comes back. If a call
        needs approval, you get a link to give the person and an id for `result`. Don't rerun it.

        Args:
            code: The body of an async function.
        """
        run_id = new_id()
        caller = Caller(self.store, self._script_id(run_id), "mcp", token_id=self.token_id)
        ran = await self.scripts.run(caller, code)
        return self._waiting(run_id) if ran.suspended == WAITING else _ended(run_id, ran)

    @tool(effect="read")
    async def result(self, id: str) -> Any:
        """Collect the result of a script that stopped for the person's approval."""
        deadline = time.monotonic() + PATIENCE
        while True:
            script, statuses = await self.store.read(scripts.progress, self._script_id(id))
            if script.result is not None:
                return _ended(id, ScriptResult(**script.result))
            if "waiting" in statuses:
                return self._waiting(id)
            if statuses & scripts.LAPSED:
                return {"id": id, "status": "failed", "text": "It was not approved in time."}
            if time.monotonic() > deadline:
                return {"id": id, "status": "running", "text": "It is running. Ask again shortly."}
            await asyncio.sleep(0.1)

    def _script_id(self, run_id: str) -> str:
        return f"lent:{self.client}:{run_id}"

    def _waiting(self, run_id: str) -> dict[str, Any]:
        link = f"{self.address}/#/approvals"
        text = f"The script waits for the person's approval. Give them this link: {link}"
        then = f'Once they have decided, call `result` with the id "{run_id}".'
        return {"id": run_id, "status": WAITING, "approval_url": link, "text": f"{text}\n{then}"}


def _ended(run_id: str, ran: ScriptResult) -> dict[str, Any]:
    status = "done" if ran.success else "failed"
    return {"id": run_id, "status": status, "text": scripts.report(ran)}
