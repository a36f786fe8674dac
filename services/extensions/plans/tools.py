"""Starts a plan, from a script, a command or a request, and reports how it ended."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import Store, Tx, new_id, tables
from gofer.services.core.scripts import scripts, single_call
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.scripts.single_call import CallOutcome
from gofer.services.core.toolbox import Caller, Shape, tool
from gofer.services.core.toolbox.approvals import WAITING
from gofer.services.extensions.plans import validation
from gofer.services.extensions.plans.plan import Plan, Step, parse
from gofer.services.features.forget.erasure import GONE

LANGUAGE = "plan"


class PlanOutcome(JsonShape):
    id: str
    status: Literal["running", "waiting", "expired", "done", "failed"]
    steps: dict[str, CallOutcome]
    error: str | None


class StepResult(Shape):
    status: Literal["done", "failed", "skipped"]
    output: Any = None
    error: dict[str, str] | None = None


class PlanResult(Shape):
    success: bool
    steps: dict[str, StepResult]


@dataclass(frozen=True)
class Plans:
    scripts: Scripts

    @tool(effect="write", listed=False, resumable=True)
    async def run(
        self, caller: Caller, steps: list[Step], context: dict[str, Any] | None = None
    ) -> PlanResult:
        """Run a plan: steps that each call a tool or a skill, independent ones in parallel.

        A step that fails skips those that need it. Nothing runs unless the whole plan is sound.
        """
        plan = parse({"steps": steps, "context": context or {}})
        if not caller.resumed:
            await caller.store.read(validation.check, self.scripts.toolbox.catalog, plan)
        return PlanResult(**await self.scripts.within(caller, plan.model_dump_json(), LANGUAGE))

    def begin(
        self,
        tx: Tx,
        store: Store,
        given: Any,
        plan_id: str,
        background: bool,
        token_id: str | None = None,
    ) -> None:
        """Checks a plan and stores it. Repeating an id with the same plan does nothing."""
        if not re.fullmatch(r"[\w.-]{1,100}", plan_id, re.ASCII):
            raise GoferError("invalid_request", "An id has up to 100 letters, digits, . _ and -.")
        plan, script_id = parse(given), _script_id(store.owner, plan_id)
        if known := tx.first(tables.scripts, id=script_id):
            is_plan = known.language == LANGUAGE and known.code != GONE
            if not is_plan or Plan.model_validate_json(known.code) != plan:
                raise GoferError("conflict", "That id was used for another plan.")
            return
        validation.check(tx, self.scripts.toolbox.catalog, plan)
        caller = Caller(store, script_id, "plan", token_id=token_id)
        self.scripts.begin(tx, caller, plan.model_dump_json(), LANGUAGE)
        if background:
            scripts.run_in_background(tx, plan_id, script_id)

    async def execute(self, store: Store, given: Any, plan_id: str | None = None) -> dict[str, Any]:
        """Runs a plan in this process. If it must wait for an approval, the server finishes it."""
        await store.write(self.begin, store, given, plan_id := plan_id or new_id(), False)
        await self.scripts.resume(store, _script_id(store.owner, plan_id))
        return dict(await store.read(outcome, plan_id))

    async def call(self, store: Store, path: str, arguments: Any) -> Any:
        """Makes one call for a person, under their policies. Returns its result, or raises.

        It is stored among the plans, so that `gofer plans show` can report it after an approval.
        """

        def check(tx: Tx) -> None:
            self.scripts.toolbox.catalog.find(tx, path).validate(arguments)

        await store.read(check)
        script_id = _script_id(store.owner, plan_id := new_id())
        code = single_call.code(path, arguments)
        await self.scripts.run(Caller(store, script_id, "plan"), code, None, single_call.LANGUAGE)
        ended = await store.read(single_call.progress, script_id)
        if error := ended.get("error"):
            raise GoferError(error["code"], error["message"])
        if ended["status"] != "done":
            fix = f"Decide on its card. `gofer plans show {plan_id}` then gives the result."
            raise GoferError(WAITING, f"{path} waits for your approval.", fix=fix)
        return ended["output"]


def outcome(tx: Tx, plan_id: str) -> PlanOutcome:
    script, cards = scripts.progress(tx, _script_id(tx.owner, plan_id))
    if script.result:
        succeeded, error = script.result["success"], script.result["error"]
        if script.language == single_call.LANGUAGE:
            steps, error = {"call": single_call.progress(tx, script.id)}, None
        else:
            ended = script.result["output"] or {}  # An abandoned plan has no output.
            steps, succeeded = ended.get("steps", {}), succeeded and ended.get("success")
        return {
            "id": plan_id,
            "status": "expired" if "expired" in cards else "done" if succeeded else "failed",
            "steps": steps,
            "error": error,
        }
    lapsed = cards & scripts.LAPSED
    return {
        "id": plan_id,
        "status": "expired" if lapsed else "waiting" if "waiting" in cards else "running",
        "steps": {},
        "error": None,
    }


def _script_id(owner: str, plan_id: str) -> str:
    return f"plan:{owner}:{plan_id}"
