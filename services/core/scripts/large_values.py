"""Shortens the large results of scripts and their calls, once no replay can need them."""

from datetime import timedelta
from typing import Any

from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import StoredScript, calls, scripts
from gofer.services.core.toolbox import excerpts
from gofer.services.core.toolbox.journal import inside
from gofer.services.core.toolbox.tool import INSIDE

LARGE_RESULT = 50_000  # A result is large from this many characters, with all that was printed.
RESULT_KEPT = timedelta(days=7)  # A program can ask for a result again by its id for this long.
DROPPED = f"Its result was large, so only its start was kept beyond {RESULT_KEPT.days} days."
BATCH = 20
_HOLDS_LARGE_RESULT = calls.c.result_hash.is_not(None)


def after_script(tx: Tx, script: StoredScript, result: dict[str, Any]) -> None:
    """Shortens the calls and nested scripts of a script that has ended, as none is replayed."""
    for call in tx.all(calls, inside(calls, script.id), _HOLDS_LARGE_RESULT, columns=[calls.c.id]):
        _shorten_call(tx, call.id)
    inner = scripts.c.id.between(script.id + INSIDE, f"{script.id}{INSIDE}~")
    for row in tx.all(scripts, inner, scripts.c.trim_at.is_not(None), columns=[scripts.c.id]):
        _shorten_result(tx, row.id)
    if excerpts.is_large(result, LARGE_RESULT):
        wait = RESULT_KEPT if script.run_id is None else timedelta()
        tx.update(scripts, {"trim_at": tx.now + wait}, id=script.id)


def after_run(tx: Tx, run_id: int) -> None:
    for call in tx.all(calls, _HOLDS_LARGE_RESULT, run_id=run_id, columns=[calls.c.id]):
        _shorten_call(tx, call.id)
    for row in tx.all(
        scripts, scripts.c.trim_at.is_not(None), run_id=run_id, columns=[scripts.c.id]
    ):
        _shorten_result(tx, row.id)


def sweep(tx: Tx) -> bool:
    """Shortens a batch of what `after_script` and `after_run` missed, as in abandoned scripts.

    Returns whether more may be left.
    """
    large = tx.all(calls, _HOLDS_LARGE_RESULT, columns=[calls.c.id, calls.c.script_id])
    over = {name for name in {call.script_id for call in large} if _will_not_replay(tx, name)}
    unneeded = [call.id for call in large if call.script_id in over][:BATCH]
    for call_id in unneeded:
        _shorten_call(tx, call_id)
    due = tx.all(
        scripts,
        scripts.c.trim_at <= tx.now,
        columns=[scripts.c.id, scripts.c.run_id, scripts.c.created_at],
    )
    old = [row.id for row in due if _is_result_unneeded(tx, row)][:BATCH]
    for script_id in old:
        _shorten_result(tx, script_id)
    return BATCH in (len(unneeded), len(old))


def lapsed(tx: Tx) -> set[str]:
    """The scripts that hold large results, and whose approval expired long ago."""
    old = tx.all(
        calls,
        _HOLDS_LARGE_RESULT,
        calls.c.created_at < tx.now - RESULT_KEPT,
        columns=[calls.c.script_id],
    )

    def has_lapsed(script_id: str) -> bool:
        statuses = {
            card.status for card in tx.all(tables.approvals, inside(tables.approvals, script_id))
        }
        return "expired" in statuses and not statuses & {"waiting", "approved"}

    return set(filter(has_lapsed, {call.script_id.partition(INSIDE)[0] for call in old}))


def _will_not_replay(tx: Tx, script_id: str) -> bool:
    outermost = script_id.partition(INSIDE)[0]
    row = tx.first(scripts, id=outermost, result=None, columns=[scripts.c.run_id])
    if row is None:
        return True
    return row.run_id is not None and not tx.first(
        tables.runs, tables.UNFINISHED_RUN, id=row.run_id
    )


def _is_result_unneeded(tx: Tx, script: StoredScript) -> bool:
    if script.run_id is not None:
        return not tx.first(tables.runs, tables.UNFINISHED_RUN, id=script.run_id)
    return script.created_at + RESULT_KEPT <= tx.now and _will_not_replay(tx, script.id)


def _shorten_call(tx: Tx, call_id: int) -> None:
    call = tx.one(calls, id=call_id)
    if call.result_hash is None:
        return
    same = (calls.c.script_id == call.script_id) & (calls.c.result_hash == call.result_hash)
    holder = tx.first(calls, same, calls.c.result.is_not(None))
    short = excerpts.shortened(holder and holder.result)
    tx.update(calls, {"result": short, "result_hash": None}, same)


def _shorten_result(tx: Tx, script_id: str) -> None:
    script = tx.one(scripts, id=script_id)
    if script.result is None:
        return
    result = {name: excerpts.shortened(value) for name, value in script.result.items()}
    if script.run_id is None and result["output"] != script.result["output"]:
        result["error"] = result["error"] or DROPPED
    tx.update(scripts, {"result": result, "trim_at": None}, id=script_id)
