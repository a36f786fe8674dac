"""The execution agent. A run carries out one instruction by writing scripts."""

from dataclasses import dataclass
from typing import Any

from agents import batches, prompts
from agents.loop import Action, Outcome, Transcript, converse
from agents.runtime import Runtime
from agents.steps import commit, step
from agents.stopping import Leash
from services import preferences, scripts
from services.errors import GoferError
from services.memory import log, roster, xml
from services.model.reply import Message
from services.storage import Store, Tx
from services.storage.tables import runs
from services.toolbox import Caller, typescript

MODEL_CALLS = 8


@dataclass
class Run:
    runtime: Runtime
    store: Store
    id: int
    agent_id: int
    timezone: str
    transcript: Transcript
    leash: Leash
    final_answer: str | None = None

    async def run_typescript(self, code: str) -> Outcome:
        """Run TypeScript in the sandbox. What it returns and prints comes back to you.

        Args:
            code: The body of an async function.
        """
        script_id = f"{self.id}.{len(self.transcript.messages)}"
        caller = Caller(self.store, script_id, self.id, self.agent_id)

        async def run() -> dict[str, Any]:
            result = await self.leash.hold(self.runtime.scripts.run(caller, code))
            answer = str(result.output) if result.is_final_answer else None
            return {"report": scripts.report(result), "success": result.success, "answer": answer}

        ran = await step("script", run)
        self.final_answer = ran["answer"] if ran["answer"] is not None else self.final_answer
        return Outcome(ran["report"], ran["answer"] is not None, must_be_read=not ran["success"])

    async def ask(self, request: dict[str, Any]) -> Message:
        self.final_answer = None  # another script of that reply failed
        request = {"model": self.runtime.tuning.execution_model, **request}

        async def call() -> Message:
            with self.runtime.scripts.sandbox.expecting(self.timezone):
                asking = self.runtime.model.ask(self.store, request, {"run_id": self.id})
                return await self.leash.hold(asking)

        return await step("model", call)


async def carry_out(runtime: Runtime, store: Store, job_id: str, agent_id: int) -> None:
    begun = await commit(store, _begin, runtime, job_id, agent_id)
    if begun is None:
        return  # stopped while it was queued
    transcript = Transcript(begun["messages"], MODEL_CALLS)
    with Leash(runtime, store, begun["run"]) as leash:
        run = Run(runtime, store, begun["run"], agent_id, begun["timezone"], transcript, leash)
        status, response = await _work(run)
    await commit(store, batches.finish, run.id, status, response, runtime.tuning.straggler_seconds)


async def _work(run: Run) -> tuple[str, str]:
    try:
        ended = await converse(run.ask, [Action(run.run_typescript)], run.transcript)
    except GoferError as error:
        return "stopped" if error.code == "stopped" else "failed", str(error)
    if run.final_answer is not None:
        return "done", run.final_answer
    if ended:
        return "done", run.transcript.texts()[-1]
    results = [m["content"] for m in run.transcript.messages if m["role"] == "tool"]
    last = f" Its last result: {log.cut(results[-1], 1000)}" if results else ""
    return "failed", f"The agent used its {MODEL_CALLS} model calls without finishing.{last}"


def _begin(tx: Tx, runtime: Runtime, job_id: str, agent_id: int) -> dict[str, Any] | None:
    """A job takes its agent's oldest run, since the queue does not keep their order."""
    run = tx.first(runs, agent_id=agent_id, status="running", workflow=job_id)
    if run is None:
        run = tx.first(runs, agent_id=agent_id, status="queued", order=runs.c.id)
        if run is None:
            return None
        tx.update(runs, {"status": "running", "workflow": job_id, "started_at": tx.now}, id=run.id)
        log.append(tx, agent_id, "agent_request", run.instructions, key=f"run:{run.id}")
        tx.emit("changed", what="runs")
    request = log.keyed(tx, f"run:{run.id}")
    types = typescript.declarations(runtime.scripts.toolbox.catalog.offered())
    system = f"{prompts.text('execution')}\n\n```ts\n{types}\n```"
    context = [xml.element("your_name", roster.name_of(tx, agent_id))]
    messages = prompts.opening(tx, runtime.tuning, system, agent_id, [request], context)
    return {"run": run.id, "messages": messages, "timezone": preferences.timezone(tx).key}
