"""The origins of scripts and messages, and tables for views and for waits at other Gofers."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

from gofer.services.base.storage.columns import Instant, Integer, Text

revision = "0007"
down_revision = "0006"

# A script's origin is inferred from how its id begins. A later pattern wins over an earlier one.
ORIGINS = {
    "cli:%": "command",
    "lent:%": "mcp",
    "served:%": "program",
    "embedded:%": "embedded",
    "view:%": "view",
    "plan:%": "plan",
    "plan:%:remote.%": "remote",
}
MORE = "…"


def upgrade() -> None:
    _views()
    _script_origins()
    _single_calls()
    _message_origins()
    _remote_waits()
    _jobs_that_end_remote_waits()
    _large_arguments()


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _create(name: str, *columns: sa.Column[Any], key: tuple[str, ...]) -> None:
    owned = [_required("owner", Text), _required("created_at", Instant)]
    op.create_table(name, *columns, *owned, sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")))


def _stored(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind())


def _views() -> None:
    """What a view was given used to be the `state` of a script with the id `view:ENTRY`."""
    _create(
        "views",
        _required("id", Integer),
        _required("script_id", Text),
        sa.Column("arguments", sa.JSON),
        sa.Column("result", sa.JSON),
        key=("id",),
    )
    op.create_index("ix_views_owner_script_id", "views", ["owner", "script_id"])
    bind = op.get_bind()
    scripts, log, views = map(_stored, ("scripts", "log", "views"))
    for entry in bind.execute(sa.select(log).where(log.c.tag == "view")).all():
        state = bind.scalar(sa.select(scripts.c.state).where(scripts.c.id == f"view:{entry.id}"))
        if state and "result" in state:  # Otherwise it has been forgotten.
            script_id = entry.key.removeprefix("view:").rpartition(":")[0]
            kept = {"id": entry.id, "owner": entry.owner, "created_at": entry.created_at}
            bind.execute(views.insert().values(script_id=script_id, **kept, **state))
    bind.execute(scripts.delete().where(scripts.c.language == "view"))


def _script_origins() -> None:
    op.add_column("scripts", _required("origin", Text, server_default="run"))
    scripts = _stored("scripts")
    for pattern, origin in ORIGINS.items():
        op.execute(scripts.update().where(scripts.c.id.like(pattern)).values(origin=origin))


def _single_calls() -> None:
    """The call of a view or of another Gofer used to be a plan of one step."""
    bind, scripts = op.get_bind(), _stored("scripts")
    was_plan = scripts.c.origin.in_(("view", "remote")) & (scripts.c.language == "plan")
    for script_id in bind.scalars(sa.select(scripts.c.id).where(was_plan)).all():
        this = scripts.c.id == script_id
        script = bind.execute(sa.select(scripts).where(this)).one()
        try:
            plan = json.loads(script.code)
            code = json.dumps([plan["steps"][0]["tool"], plan["context"]["input"]])
        except (ValueError, KeyError):
            code = script.code  # It has been forgotten, and its script has ended.
        values: dict[str, Any] = {"language": "call", "code": code}
        if script.result and script.result["success"]:
            values["result"] = script.result | _result_of_step(script.result["output"])
        bind.execute(scripts.update().where(this).values(values))


def _result_of_step(output: dict[str, Any]) -> dict[str, Any]:
    step = output.get("steps", {}).get("call", {})
    if not (error := step.get("error")):
        return {"output": step.get("output")}
    failed = {"success": False, "exit_code": 1, "output": None}
    return failed | {"error": error.get("message"), "error_code": error.get("code")}


def _message_origins() -> None:
    """An earlier message's origin is known only while an inbox entry or a run still records it."""
    op.add_column("log", sa.Column("origin", Text))
    op.add_column("log", sa.Column("token_id", Text))
    bind = op.get_bind()
    log, inbox, runs = map(_stored, ("log", "inbox", "runs"))
    started = sa.select(runs.c.chain, runs.c.token_id).where(runs.c.origin == "person").distinct()
    senders = {int(chain): token for chain, token in bind.execute(started) if chain.isdecimal()}
    senders |= {row.id: row.token_id for row in bind.execute(sa.select(inbox))}
    known = [
        {"entry": entry_id, "origin": "program" if token_id else "page", "token_id": token_id}
        for entry_id, token_id in senders.items()
    ]
    if known:
        is_message = (log.c.id == sa.bindparam("entry")) & (log.c.tag == "user_message")
        bind.execute(log.update().where(is_message), known)


def _remote_waits() -> None:
    """Remote waits used to be parts of a made-up source with the id `waits:REMOTE`."""
    _create(
        "remote_waits",
        _required("remote", Text),
        _required("call_id", Text),
        _required("script_id", Text),
        sa.Column("run_id", Integer),
        key=("owner", "remote", "call_id"),
    )
    bind, parts, waits = op.get_bind(), _stored("source_parts"), _stored("remote_waits")
    is_wait = parts.c.source_id.like("waits:%")
    for part in bind.execute(sa.select(parts).where(is_wait)).all():
        call = {"remote": part.source_id.removeprefix("waits:"), "call_id": part.name}
        kept = {"owner": part.owner, "created_at": part.created_at}
        bind.execute(waits.insert().values(**call, **kept, **part.value))
    bind.execute(parts.delete().where(is_wait))


def _jobs_that_end_remote_waits() -> None:
    """Such a job's argument was `script:ID`, and is now the script's id alone."""
    bind = op.get_bind()
    schema = "dbos" if bind.dialect.name == "postgresql" else None
    if sa.inspect(bind).has_table("workflow_input", schema):
        columns = sa.column("workflow_uuid", sa.Text), sa.column("inputs", sa.Text)
        jobs = sa.table("workflow_input", *columns, schema=schema)
        bare = sa.func.replace(jobs.c.inputs, '"script:', '"')
        is_wait = jobs.c.workflow_uuid.like("%:decided:remote.%")
        bind.execute(jobs.update().where(is_wait).values(inputs=bare))


def _large_arguments() -> None:
    """The calls that 0006 marked still hold their whole arguments, which no replay reads."""
    bind, calls = op.get_bind(), _stored("calls")
    marked = sa.select(calls.c.id).where(calls.c.result_hash.like("old:%"))
    for call_id in bind.scalars(marked).all():
        this = calls.c.id == call_id
        arguments = bind.scalar(sa.select(calls.c.arguments).where(this))
        if _length(arguments) > 8000:
            bind.execute(calls.update().where(this).values(arguments=_excerpt(arguments, 3000)))


def _length(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def _excerpt(value: Any, room: int) -> Any:
    """A copy of how the journal shortens a value, since a migration must not change later."""
    if isinstance(value, str) and len(value) > room:
        return f"{value[: max(room, 0)]}{MORE} [{len(value):,} characters]"
    if not isinstance(value, dict | list):
        return value
    kept: dict[Any, Any] = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if room <= 0:
            kept[MORE] = f"{MORE} [{len(value) - len(kept):,} more]"
            break
        share = room // 2 if isinstance(value, dict) else room
        kept[name := _excerpt(key, 200)] = _excerpt(item, share)
        room -= _length([name, kept[name]])
    return kept if isinstance(value, dict) else list(kept.values())
