"""One call as a plan, so that it has a journal and can wait for an approval."""

from typing import Any

from gofer.services.base.storage import Row


def plan(path: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments go by way of the context, where a `$from` in them is only data."""
    step = {"id": "call", "tool": path, "arguments": {"$from": "context.input"}}
    return {"steps": [step], "context": {"input": arguments}}


def outcome(script: Row, cards: set[str]) -> dict[str, Any]:
    """Takes what `scripts.progress` gives. Has a `status`, and at the end `output` or `error`."""
    if script.result and script.result["success"]:
        return dict(script.result["output"]["steps"]["call"])
    if script.result:
        error = {"code": "outcome_unknown", "message": script.result["error"]}
    elif cards & {"expired", "withdrawn"}:
        error = {"code": "declined", "message": "It was not approved in time, so it did not run."}
    else:
        return {"status": "waiting" if "waiting" in cards else "running"}
    return {"status": "failed", "error": error}
