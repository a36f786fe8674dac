"""Offers a person's tools to a model outside Gofer, which can ask for approval but not give it.

Such a model gets `search` and `execute`, from the MCP server or from the SDK's `model_tools`.
"""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, new_id
from gofer.services.core.sandbox import ScriptResult
from gofer.services.core.scripts import scripts
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.toolbox import Caller, tool, tools_of
from gofer.services.core.toolbox.approvals import WAITING
from gofer.services.core.toolbox.catalog import SearchLimit

PATIENCE = 20  # `result` waits this many seconds for a script that has been approved.


class OfferedTools:
    """The tools that an object declares, for an outside model to list and to call by name."""

    def __init__(self, holder: object) -> None:
        self.by_name = {one.path: one for one in tools_of("", holder)}

    async def call(self, name: str, arguments: Any) -> Any:
        if not (found := self.by_name.get(name)):
            raise GoferError("unknown_tool", f"The tools are: {', '.join(self.by_name)}.")
        return await found.function(**found.validate(arguments))


@dataclass(frozen=True)
class McpClientTools:
    """The tools of one MCP client. It cannot show a card, so it gets a link to the page."""

    scripts: Scripts
    store: Store
    client: str  # Only the client that began a script can collect its result.
    address: str  # The person decides on approvals at this address.
    token_id: str | None = None  # This is the client's token, if it came with one.

    @tool(effect="read")
    async def search(self, query: str, limit: SearchLimit = 5) -> Any:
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
        public_id = new_id()
        caller = Caller(self.store, self._script_id(public_id), "mcp", token_id=self.token_id)
        ran = await self.scripts.run(caller, code)
        return self._waiting(public_id) if ran.suspended == WAITING else _ended(public_id, ran)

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

    def _script_id(self, public_id: str) -> str:
        return f"lent:{self.client}:{public_id}"

    def _waiting(self, public_id: str) -> dict[str, Any]:
        link = f"{self.address}/#/approvals"
        text = f"The script waits for the person's approval. Give them this link: {link}"
        then = f'Once they have decided, call `result` with the id "{public_id}".'
        return {"id": public_id, "status": WAITING, "approval_url": link, "text": f"{text}\n{then}"}


def _ended(public_id: str, ran: ScriptResult) -> dict[str, Any]:
    status = "done" if ran.success else "failed"
    return {"id": public_id, "status": status, "text": scripts.report(ran)}
