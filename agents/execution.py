"""The execution agent. A run carries out one instruction by writing scripts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from gofer.agents import batches, held_work, model_call, prompts
from gofer.agents.cancellation import RunGuard
from gofer.agents.engine.steps import attempt, commit, step
from gofer.agents.loop import Action, ActionResult, Transcript, converse
from gofer.agents.runtime import Runtime
from gofer.services.base import monitoring, preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log, xml
from gofer.services.base.model.reply import Message
from gofer.services.base.storage import Store, Tx
from gofer.services.base.storage.tables import Run, runs
from gofer.services.base.text import jsontext
from gofer.services.core.chat import roster
from gofer.services.core.sandbox import ScriptResult
from gofer.services.core.scripts import scripts
from gofer.services.core.toolbox import Caller
from gofer.services.features.files.workspace import Workspace
from gofer.services.features.mail import writing_style
from gofer.services.features.mail.identity import Identity

MODEL_CALLS = 8
SAME_FAILURES = 3
# How a run ends, by the code of the error that ended it. Any other code means that it failed.
ENDINGS = {"stopped": "stopped", "waiting": "waiting", "over_budget": "held"}


@dataclass
class ActiveRun:
    """A run while this process works on it."""

    runtime: Runtime
    store: Store
    row: Run
    timezone: str
    transcript: Transcript
    guard: RunGuard
    final_answer: str | None = None
    failures: Counter[str] = field(default_factory=Counter)  # The keys are scripts.

    async def run_typescript(self, code: str) -> ActionResult:
        """Run TypeScript in the sandbox. What it returns and prints comes back to you.

        Args:
            code: The body of an async function.
        """
        ran = await self.script(code)
        self.failures[" ".join(code.split())] += not ran.success
        if max(self.failures.values()) >= SAME_FAILURES:
            raise GoferError("stuck", f"The agent kept repeating a script that fails: {ran.error}")
        if ran.is_final_answer:
            self.final_answer = str(ran.output)
        return ActionResult(scripts.report(ran), ran.is_final_answer, must_be_read=not ran.success)

    async def script(self, code: str) -> ScriptResult:
        script_id = f"{self.row.id}.{len(self.transcript.results())}"
        caller = Caller(
            self.store, script_id, "run", self.row.id, self.row.agent_id, logged=not self.row.code
        )
        ran = await attempt(lambda: self.guard.hold(self.runtime.scripts.run(caller, code)))
        if ran.suspended in scripts.PAUSES:
            raise GoferError(
                "waiting", f"{ran.error} The job goes on once they decide on its card."
            )
        return ran

    async def ask(self, request: dict[str, Any]) -> Message:
        # The model is asked after a final answer only if another script of that reply failed.
        self.final_answer = None
        row = self.row
        cause = {"run_id": row.id, "agent_id": row.agent_id, "trigger_id": row.trigger_id}

        async def call() -> Message:
            with self.runtime.sandbox.expecting(self.timezone):
                return await self.guard.hold(
                    model_call.ask(
                        self.runtime,
                        self.store,
                        "execution",
                        request,
                        cause,
                        background=row.generation > 0,
                        attached=row.attached or (),
                    )
                )

        return await step("model", call)


ACTIONS = [Action(ActiveRun.run_typescript)]


async def carry_out(runtime: Runtime, store: Store, job_id: str, agent_id: int) -> None:
    run = await commit(store, _begin, runtime, job_id, agent_id)
    if run is None:
        return  # The run was stopped while it was queued, or has finished already.
    monitoring.note(turn=run.row.batch, run=run.row.id)
    with run.guard:
        status, response = await _work(run)
    monitoring.note(outcome=status)
    patience = runtime.settings.straggler_seconds
    if status == "held":
        run.transcript.take_back_call()
        begun = vars(run.transcript) if run.transcript.calls_left < MODEL_CALLS else None
        await commit(store, held_work.hold, run.row.id, begun, patience)
    else:
        kept = vars(run.transcript) if status == "waiting" else None
        await commit(store, batches.finish, run.row.id, status, response, patience, kept)


async def _work(run: ActiveRun) -> tuple[str, str]:
    try:
        if run.row.code:
            return _outcome_of(await run.script(run.row.code))
        ended = await converse(run, ACTIONS)
    except GoferError as error:
        return ENDINGS.get(error.code, "failed"), str(error)
    if run.final_answer is not None:
        return "done", run.final_answer
    if ended:
        return "done", run.transcript.texts()[-1]
    results = run.transcript.results()
    last = f" Its last result: {log.cut(results[-1], 1000)}" if results else ""
    return "failed", f"The agent used its {MODEL_CALLS} model calls without finishing.{last}"


def _outcome_of(ran: ScriptResult) -> tuple[str, str]:
    if not ran.success:
        return "failed", ran.error or ""
    said = ran.output if isinstance(ran.output, str) else jsontext.dumps(ran.output)
    return "done", said if ran.output else ""


def _begin(tx: Tx, runtime: Runtime, job_id: str, agent_id: int) -> ActiveRun | None:
    row = tx.first(runs, workflow=job_id) or _take_oldest(tx, job_id, agent_id)
    if row is None or row.status != "running":
        return None
    transcript = Transcript(**row.transcript) if row.transcript else _opening(tx, runtime, row)
    store, zone = runtime.db.of(tx.owner), preferences.timezone(tx).key
    return ActiveRun(runtime, store, row, zone, transcript, RunGuard(runtime, store, row.id))


def _opening(tx: Tx, runtime: Runtime, run: Run) -> Transcript:
    if run.code:
        return Transcript([], 0)
    key = f"run:{run.id}"
    request = log.find_by_key(tx, key) or log.append(
        tx, run.agent_id, "agent_request", run.instructions, key=key
    )
    types = runtime.scripts.toolbox.catalog.types(tx)
    system = f"{prompts.text('execution')}\n\n```ts\n{types}\n```"
    context = [xml.element("your_name", roster.name_of(tx, run.agent_id))]
    context += writing_style.for_prompt(Identity.of(tx, runtime.accounts))
    context.append(Workspace(tx, run.agent_id).for_prompt())
    messages = prompts.opening(tx, runtime.settings, system, run.agent_id, [request], context)
    return Transcript(messages, MODEL_CALLS)


def _take_oldest(tx: Tx, job_id: str, agent_id: int) -> Run | None:
    """A job takes the agent's oldest queued run, since the queue does not keep their order."""
    row = tx.first(runs, agent_id=agent_id, status="queued", order=runs.c.id)
    if row is None:
        return None
    tx.emit("changed", what="runs")
    started = {"status": "running", "workflow": job_id, "started_at": row.started_at or tx.now}
    return tx.update(runs, started, id=row.id)[0]
