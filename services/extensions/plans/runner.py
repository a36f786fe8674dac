"""Runs each step of a plan as soon as those that it needs are done.

It keeps no record of its own: when it runs again, finished steps answer from the journal.
"""

import asyncio
import time
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.core.sandbox import Handler, Script, ScriptResult, Suspend
from gofer.services.core.toolbox import Caller
from gofer.services.extensions.plans.plan import CONTEXT, Plan, Step, resolve_references, value_at


class PlanRunner:
    """The script engine for plans."""

    async def run(
        self, caller: Caller, script: Script, handler: Handler, timeout: float | None
    ) -> ScriptResult:
        began, run = time.monotonic(), _Attempt(Plan.model_validate_json(script.code), handler)
        steps = await run.all()
        output = {"success": all(s["status"] == "done" for s in steps.values()), "steps": steps}
        return ScriptResult.of(script.state, output, run.pause, began)


class _Attempt:
    """One pass over a plan's steps.

    A plan that pauses for approval gets another when it resumes.
    """

    def __init__(self, plan: Plan, handler: Handler) -> None:
        self._plan, self._handler = plan, handler
        self._values: dict[str, Any] = {CONTEXT: plan.context}
        self._tasks: dict[str, asyncio.Task[dict[str, Any]]] = {}
        self.pause: Suspend | None = None

    async def all(self) -> dict[str, dict[str, Any]]:
        async with asyncio.TaskGroup() as group:
            self._tasks = {s.id: group.create_task(self._step(s)) for s in self._plan.steps}
        return {name: task.result() for name, task in self._tasks.items()}

    async def _step(self, step: Step) -> dict[str, Any]:
        before = {(await self._tasks[name])["status"] for name in step.needs}
        if before - {"done"}:
            return {"status": "skipped" if before & {"failed", "skipped"} else "waiting"}
        try:
            arguments = resolve_references(
                step.arguments, lambda named: value_at(self._values, named)
            )
            answer = await self._handler(step.path, arguments)
        except GoferError as error:
            return {"status": "failed", "error": {"code": error.code, "message": str(error)}}
        except Suspend as pause:
            self.pause = self.pause or pause
            return {"status": "waiting"}
        if answer.error:
            return {"status": "failed", "error": answer.error}
        self._values[step.id] = answer.value
        return {"status": "done", "output": answer.value}
