"""One tool call as a script, so that it has a journal and can wait for an approval.

The SDK, a view, another Gofer and the commands that run one tool all make their calls this way.
"""

import json
import time
from typing import Any, Literal, NotRequired

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import Tx
from gofer.services.core.sandbox import Handler, Script, ScriptResult, Suspend
from gofer.services.core.scripts import scripts
from gofer.services.core.toolbox import Caller

LANGUAGE = "call"


class CallError(JsonShape):
    code: str
    message: str


class CallOutcome(JsonShape):
    """A call that is done has an `output`, and one that failed has an `error`."""

    # Only a plan can skip a call.
    status: Literal["running", "waiting", "skipped", "done", "failed"]
    output: NotRequired[Any]
    error: NotRequired[CallError]


class SingleCallEngine:
    """Makes the call directly, with no sandbox process."""

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult:
        began = time.monotonic()
        try:
            answer = await handler(*json.loads(script.code))
        except Suspend as pause:
            return ScriptResult.of({}, None, pause, began)
        error = GoferError(answer.error["code"], answer.error["message"]) if answer.error else None
        return ScriptResult.of({}, answer.value, error, began)


def code(path: str, arguments: Any) -> str:
    return json.dumps([path, arguments])


def progress(tx: Tx, script_id: str) -> CallOutcome:
    script, card_statuses = scripts.progress(tx, script_id)
    if (result := script.result) and result["success"]:
        return {"status": "done", "output": result["output"]}
    if result:
        # A script that was stopped from outside has no answer from its tool to go by.
        tool_code = None if result.get("suspended") else result.get("error_code")
        error = CallError(code=tool_code or "outcome_unknown", message=result["error"])
    elif card_statuses & scripts.LAPSED:
        error = CallError(
            code="declined", message="It was not approved in time, so it did not run."
        )
    else:
        return {"status": "waiting" if "waiting" in card_statuses else "running"}
    return {"status": "failed", "error": error}
