"""Agents, their runs and scripts, and the processes that carry them out."""

from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from gofer.services.base.storage.records import Column, Record, column, index, key, optional, table

# What set a run off: the person's message, a trigger's time, or a mail that a trigger matched.
RunOrigin = Literal["person", "timer", "mail"]
ScriptOrigin = Literal[
    "run",  # an execution agent, or a script trigger
    "command",  # `gofer run`
    "plan",  # a plan, or a request to run one saved tool or skill
    "program",  # `POST /execute`, or the SDK inside a running server
    "embedded",  # the SDK in a program that runs no server
    "mcp",  # an MCP client
    "view",  # an MCP App in the chat
    "remote",  # another Gofer, which has mounted this one
]
RunStatus = Literal["queued", "running", "waiting", "done", "failed", "stopped"]
Effect = Literal["read", "write", "send"]
PolicyAction = Literal["allow", "ask", "block"]


class Agent(Record):
    """A named execution agent."""

    id: Column[int] = key()
    name: Column[str]
    folded_name: Column[str]
    state: Column[dict[str, Any]]
    about: Column[str] = column(default="")
    used_at: Column[datetime]
    parent_id: Column[int | None] = optional()


agents = table(
    "agents",
    Agent,
    sa.UniqueConstraint("owner", "folded_name"),
    index("owner", "used_at"),
    numbered=True,
)


class Run(Record):
    """One instruction to an execution agent."""

    id: Column[int] = key()
    origin: Column[RunOrigin] = column(server_default="person")
    token_id: Column[str | None] = optional()  # of the program that sent the message, if one did
    agent_id: Column[int]
    batch: Column[str]  # the runs of one batch are reported together
    chain: Column[str]  # the message or firing that all this work goes back to
    instructions: Column[str]
    status: Column[RunStatus]
    trigger_id: Column[str | None] = optional()
    code: Column[str | None] = optional()  # a script trigger's code, which runs with no model
    generation: Column[int] = column(default=0)  # how many triggers, in a row, led to this run
    reported_by: Column[str | None] = optional()  # the turn that reported its result
    workflow: Column[str | None] = optional()  # the id of the job that carries it out
    stop_requested: Column[bool] = column(default=False)
    transcript: Column[Any | None] = optional()  # kept while the run waits for an approval
    # A decision on one of its cards that came before the run had begun to wait.
    decided: Column[str | None] = optional()
    response: Column[str | None] = optional()
    delivered: Column[bool] = column(default=False)
    parent_id: Column[int | None] = optional()  # the run that handed this one part of its job
    attached: Column[list[str] | None] = optional()  # the ids of the attachments that came with it
    # When the spending cap that holds it back ends.
    held_until: Column[datetime | None] = optional()
    started_at: Column[datetime | None] = optional()
    finished_at: Column[datetime | None] = optional()


runs = table(
    "runs",
    Run,
    index("owner", "status", "agent_id"),
    index("owner", "workflow"),
    index("owner", "trigger_id", "status"),
    index("owner", "batch"),
    index("owner", "chain"),
    index("owner", "parent_id"),
    index("held_until"),
    numbered=True,
)
ACTIVE_RUN = runs.c.status.in_(("queued", "running"))
UNFINISHED_RUN = ACTIVE_RUN | (runs.c.status == "waiting")


class StoredScript(Record):
    """A script with all that a replay needs, and its result once it has one."""

    id: Column[str] = key()
    origin: Column[ScriptOrigin] = column(server_default="run")
    run_id: Column[int | None] = optional()
    agent_id: Column[int | None] = optional()
    token_id: Column[str | None] = optional()  # of the program that began it, if one did
    code: Column[str]
    language: Column[str] = column(server_default="typescript")
    state: Column[dict[str, Any]]
    seed: Column[int] = column(type_=sa.BigInteger)
    timezone: Column[str]
    result: Column[dict[str, Any] | None] = optional()
    trim_at: Column[datetime | None] = optional()  # set while its result is large


scripts = table("scripts", StoredScript, index("owner", "run_id", "created_at"), index("trim_at"))


class JournalEntry(Record):
    """One tool call of a script."""

    id: Column[int] = key()
    script_id: Column[str]
    run_id: Column[int | None] = optional()
    key: Column[str]  # a hash of the tool and its arguments, and a count of equal calls
    tool: Column[str]
    effect: Column[Effect]
    arguments: Column[Any | None] = optional()
    status: Column[Literal["started", "ok", "error"]]
    result: Column[Any | None] = optional()
    position: Column[int | None] = optional()  # the order in which the script got its answers
    finished_at: Column[datetime | None] = optional()
    # Set while a large result is kept whole. If a script got it twice, only one entry holds it.
    result_hash: Column[str | None] = optional()
    notice: Column[str | None] = optional()  # what its script is told beside the result


calls = table(
    "calls",
    JournalEntry,
    sa.UniqueConstraint("owner", "script_id", "key"),
    index("result_hash"),
    index("owner", "run_id"),
    numbered=True,
)


class ModelCall(Record):
    """The tokens and the cost of one call of a model."""

    id: Column[int] = key()
    turn: Column[str | None] = optional()
    run_id: Column[int | None] = optional()
    agent_id: Column[int | None] = optional()
    trigger_id: Column[str | None] = optional()
    chore: Column[str | None] = optional()  # for a call by the background model
    model: Column[str]
    input_tokens: Column[int]
    cached_tokens: Column[int]
    output_tokens: Column[int]
    cost: Column[float | None] = optional()


model_calls = table(
    "model_calls",
    ModelCall,
    index("owner", "turn"),
    index("owner", "created_at"),
    index("owner", "run_id"),
    numbered=True,
)


class StoredPolicy(Record):
    """A rule that allows some tool calls, asks first, or blocks them."""

    id: Column[int] = key()
    action: Column[PolicyAction]
    tool: Column[str]  # a path, in which * stands for anything
    effect: Column[Effect | None] = optional()
    conditions: Column[dict[str, str]]  # for each argument, a pattern or a comparison
    # For an "allow", the sources that had that name when it was given. It covers no later one.
    source_ids: Column[list[str] | None] = optional()


policies = table("policies", StoredPolicy, index("owner"), numbered=True)


class Restart(Record):
    """The deaths of the process while one job was under way."""

    id: Column[str] = key()  # the workflow's
    deaths: Column[int]  # since it last made progress
    progress: Column[int]


restarts = table("restarts", Restart)


class Lease(Record):
    """A lock that holds across processes."""

    name: Column[str]
    holder: Column[str]
    until: Column[datetime]


leases = table("leases", Lease, sa.PrimaryKeyConstraint("owner", "name"))


class NodeHeartbeat(Record):
    """One of the processes that share a Postgres."""

    id: Column[str] = key()
    role: Column[str]
    seen_at: Column[datetime]


nodes = table("nodes", NodeHeartbeat)
