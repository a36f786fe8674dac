"""Starting a plan: from a script, from a command, or in the background."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NotRequired

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import Job, Store, Tx, new_id, tables
from gofer.services.core.scripts import scripts
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.toolbox import Caller, Shape, tool
from gofer.services.core.toolbox.approvals import WAITING
from gofer.services.extensions.plans import single, validation
from gofer.services.extensions.plans.plan import Plan, Step, parse
from gofer.services.features.forget.erasure import GONE

LANGUAGE = "plan"
PREFIX = "plan:"  # begins the id of its script
AT_ONCE = 16  # of one person's, in the background


class StepError(JsonShape):
    code: str
    message: str


class StepOutcome(JsonShape):
    """A step that is done has an `output`, and one that failed has an `error`."""

    status: Literal["running", "waiting", "skipped", "done", "failed"]
    output: NotRequired[Any]
    error: NotRequired[StepError]


class PlanOutcome(JsonShape):
    id: str
    status: Literal["running", "waiting", "expired", "done", "failed"]
    steps: dict[str, StepOutcome]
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
    scripts: Callable[[], Scripts]

    @tool(effect="write", listed=False, resumable=True)
    async def run(
        self, caller: Caller, steps: list[Step], context: dict[str, Any] | None = None
    ) -> PlanResult:
        """Run a plan: steps that each call a tool or a skill, independent ones in parallel.

        A step that fails skips those that need it. Nothing runs unless the whole plan is sound.
        """
        plan = parse({"steps": steps, "context": context or {}})
        if not caller.resumed:
            await caller.store.read(validation.check, self.scripts().toolbox.catalog, plan)
        return PlanResult(**await self.scripts().within(caller, plan.model_dump_json(), LANGUAGE))

    def begin(
        self,
        tx: Tx,
        store: Store,
        given: Any,
        plan_id: str,
        background: bool,
        token_id: str | None = None,
    ) -> None:
        """Check a plan and store it. The same id again must be the same plan, and adds nothing."""
        if not re.fullmatch(r"[\w.-]{1,100}", plan_id, re.ASCII):
            raise GoferError("invalid_request", "An id has up to 100 letters, digits, . _ and -.")
        plan, caller = (
            parse(given),
            Caller(store, _script_id(store.owner, plan_id), token_id=token_id),
        )
        if known := tx.first(tables.scripts, id=caller.script_id):
            if known.code == GONE or Plan.model_validate_json(known.code) != plan:
                raise GoferError("conflict", "That id was used for another plan.")
            return
        validation.check(tx, self.scripts().toolbox.catalog, plan)
        self.scripts().begin(tx, caller, plan.model_dump_json(), LANGUAGE)
        if background:
            tx.must_reach_disk = True
            tx.enqueue(Job("script", plan_id, str(random.randrange(AT_ONCE)), caller.script_id))

    async def execute(self, store: Store, given: Any, plan_id: str | None = None) -> dict[str, Any]:
        """Run a plan here. If it must wait for an approval, the server finishes it."""
        await store.write(self.begin, store, given, plan_id := plan_id or new_id(), False)
        await self.scripts().run(Caller(store, _script_id(store.owner, plan_id)), "")
        return dict(await store.read(outcome, plan_id))

    async def call(self, store: Store, path: str, arguments: Any) -> Any:
        """One call that a person asks for, under their policies. Gives its result, or raises."""

        def check(tx: Tx) -> None:
            self.scripts().toolbox.catalog.find(tx, path).validate(arguments)

        await store.read(check)
        ended = await self.execute(store, single.plan(path, arguments))
        if ended["error"]:
            raise GoferError("outcome_unknown", ended["error"])
        if not ended["steps"]:
            fix = f"Decide on its card. `gofer plans show {ended['id']}` then gives the result."
            raise GoferError(WAITING, f"{path} waits for your approval.", fix=fix)
        if error := ended["steps"]["call"].get("error"):
            raise GoferError(error["code"], error["message"])
        return ended["steps"]["call"]["output"]


def outcome(tx: Tx, plan_id: str) -> PlanOutcome:
    script, cards = scripts.progress(tx, _script_id(tx.owner, plan_id))
    if script.result:
        ended = script.result["output"] or {}  # none if it was abandoned
        succeeded = script.result["success"] and ended.get("success")
        return {
            "id": plan_id,
            "status": "expired" if "expired" in cards else "done" if succeeded else "failed",
            "steps": ended.get("steps", {}),
            "error": script.result["error"],
        }
    lapsed = cards & {"expired", "withdrawn"}
    return {
        "id": plan_id,
        "status": "expired" if lapsed else "waiting" if "waiting" in cards else "running",
        "steps": {},
        "error": None,
    }


def _script_id(owner: str, plan_id: str) -> str:
    return f"{PREFIX}{owner}:{plan_id}"
