"""The one door: every tool call is validated, approved, claimed, made and recorded here."""

import logging
from dataclasses import replace
from typing import Any

from services.errors import GoferError
from services.sandbox import Answer
from services.storage import Store
from services.toolbox.approvals import Approvals
from services.toolbox.catalog import Catalog
from services.toolbox.journal import Call, Journal
from services.toolbox.tool import Caller, Tool

logger = logging.getLogger(__name__)


class Toolbox:
    def __init__(self, tools: list[Tool], approvals: Approvals) -> None:
        self._approvals = approvals
        self.catalog = Catalog(tools)

    async def call(self, journal: Journal, path: str, arguments: Any) -> Answer:
        call = journal.identify(path, arguments)
        if recorded := await journal.replay(call):
            return recorded
        try:
            tool = self.catalog.find(path, hidden_too=journal.caller.script_id is None)
            call.effect = tool.effect
            valid = tool.validate(arguments)
            if tool.effect not in ("read", "write") and journal.caller.script_id:
                admit, store = self._approvals.admit, journal.caller.store
                if pause := await store.write(admit, journal, call, tool.description):
                    raise pause
            return await self._make(journal, call, tool, valid)
        except GoferError as error:
            return await journal.fail(call, error)

    async def call_as_person(self, store: Store, path: str, arguments: Any) -> Any:
        """What a button on a page does. Returns the tool's result or raises its error."""
        answer = await self.call(Journal(Caller(store)), path, arguments)
        if answer.error:
            raise GoferError(answer.error["code"], answer.error["message"])
        return answer.value

    async def _make(
        self, journal: Journal, call: Call, tool: Tool, arguments: dict[str, Any]
    ) -> Answer:
        caller = replace(journal.caller, call_id=f"{journal.script_id}:{call.key}")
        try:
            if tool.is_local:
                return await journal.finish(
                    call, lambda tx: tool.to_json(tool.invoke(caller, arguments, tx))
                )
            if not await caller.store.write(journal.claim, call):
                if not tool.resumable:
                    raise _outcome_unknown(tool, "Gofer stopped")
                caller = replace(caller, resumed=True)
            result = tool.to_json(await tool.invoke(caller, arguments))
        except GoferError:
            raise
        except Exception:
            logger.exception("Tool %s crashed", tool.path)
            if tool.is_local or tool.effect == "read":
                message = f"{tool.path} failed inside Gofer and changed nothing."
                raise GoferError("internal", message, fix="The server's log has why.") from None
            raise _outcome_unknown(tool, "Something failed inside Gofer") from None
        return await journal.finish(call, lambda _: result)


def _outcome_unknown(tool: Tool, cause: str) -> GoferError:
    return GoferError(
        "outcome_unknown",
        f"{cause} during {tool.path}, so it may or may not have happened.",
        fix="Check before trying again.",
    )
