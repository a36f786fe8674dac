"""The `agents.delegate` tool, by which a run hands part of its job to a child agent.

The parent waits for a child as it does for an approval: its script stops, and is replayed later.
"""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, StringConstraints

from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import Run
from gofer.services.core.chat import roster
from gofer.services.core.sandbox import Suspend
from gofer.services.core.scripts import runs
from gofer.services.core.scripts.scripts import DELEGATED
from gofer.services.core.toolbox import Caller, Shape, origins, tool
from gofer.services.core.toolbox.journal import tools_used
from gofer.services.features.files import attachments, paths
from gofer.services.features.files.workspace import Workspace

MAX_DEPTH = 2
MAX_CHILDREN = 8  # In all generations that follow from one message or firing.
Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^/]{1,40}$")]
Job = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=50_000)]


class Report(Shape):
    success: bool
    response: str
    tools_executed: list[str]


@dataclass(frozen=True)
class Delegation:
    quota: int  # The bytes that a workspace may hold.

    @tool(effect="write", listed=False, resumable=True)
    async def delegate(
        self,
        caller: Caller,
        name: Name,
        instructions: Job,
        files: Annotated[tuple[str, ...], Field(max_length=50)] = (),
    ) -> Report:
        """Hand a part of your job to a child agent (a helper or sub-agent), and get its report.

        Several run in parallel with Promise.all. Read what it wrote with
        files.read({ path, child }).

        Args:
            name: The same name again is the same child, with its memory and its files.
            files: Paths in your workspace to attach. It can see no others.
        """

        def look(tx: Tx) -> Report | None:
            key = f"child:{caller.call_id}"
            # The child is found by a key in the log, because a run's batch changes when it resumes.
            child = _existing_child(tx, key) or _start_child(
                tx, caller, key, name, instructions, files, self.quota
            )
            if child.status in ("queued", "running", "waiting"):
                return None
            used = tools_used(tx, child.id, "ok")
            return Report(
                success=child.status == "done", response=child.response or "", tools_executed=used
            )

        if report := await caller.store.write(look):
            return report
        raise Suspend(DELEGATED, f"It waits for {name}.")


def _existing_child(tx: Tx, key: str) -> Run | None:
    entry = log.find_by_key(tx, key)
    return tx.one(tables.runs, id=entry.attributes["run"]) if entry else None


def _start_child(
    tx: Tx,
    caller: Caller,
    key: str,
    name: str,
    instructions: str,
    files: tuple[str, ...],
    quota: int,
) -> Run:
    if caller.run_id is None:
        raise GoferError("conflict", "Only an agent's run can have a child.")
    run, own = tx.one(tables.runs, id=caller.run_id), Workspace.of(tx, caller)
    family = tx.all(tables.runs, tables.runs.c.parent_id.is_not(None), chain=run.chain)
    if _depth(tx, run) >= MAX_DEPTH or len(family) >= MAX_CHILDREN:
        message = f"A job may have {MAX_CHILDREN} children in all, {MAX_DEPTH} generations deep."
        raise GoferError("limit", message, fix="Do this part yourself.")
    agent = roster.hire_child(tx, run.agent_id, name)
    given = [(paths.name_for(path), own.find(path)) for path in files]
    theirs = Workspace(tx, agent.id, run.id)
    with theirs.within(quota):
        instructions += attachments.deliver(theirs, given, "your parent")
    child = runs.dispatch(
        tx,
        agent,
        instructions,
        batch=key,
        chain=run.chain,
        origin=origins.of(run),
        parent_id=run.id,
        generation=run.generation,
    )
    log.append(tx, run.agent_id, "sent_to_agent", instructions, key=key, run=child.id, agent=name)
    return child


def _depth(tx: Tx, run: Run) -> int:
    return 1 + _depth(tx, tx.one(tables.runs, id=run.parent_id)) if run.parent_id else 0
