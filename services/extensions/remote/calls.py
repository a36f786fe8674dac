"""Calls a tool of a mounted Gofer. The call is made once, however often its script is replayed."""

from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, tables
from gofer.services.base.text.jsontext import digest
from gofer.services.core.sandbox import Suspend
from gofer.services.core.toolbox import Caller
from gofer.services.core.toolbox.approvals import WAITING
from gofer.services.extensions.remote import waits
from gofer.services.extensions.remote.peer import SILENT, SLOW_SECONDS, Peer
from gofer.services.extensions.remote.wire import CallProgress, RemoteCall


async def call(peer: Peer, caller: Caller, asked: RemoteCall, *, reads: bool) -> Any:
    call_id = await caller.store.read(_id, caller)
    where, may_have_run = f"calls/{call_id}", caller.resumed
    try:
        # Asking first finds a dead remote quickly, while it is still certain that nothing was sent.
        now = await peer.ask(CallProgress, "GET", where)
        if now.status in ("unknown", "running"):
            may_have_run = now.status == "running"
            now = await peer.ask(CallProgress, "PUT", where, asked, SLOW_SECONDS)
    except GoferError as error:
        if reads or not (may_have_run or error.code in ("no_answer", "too_large")):
            code = "unreachable" if error.code in SILENT else error.code
            raise GoferError(code, str(error), fix="Nothing was changed.") from None
        if error.code not in SILENT:
            raise _in_doubt(peer, str(error)) from None
        now = CallProgress(status="running")
    if now.error:
        raise peer.failure(now.error.code, now.error.message)
    if now.status == "done":
        return now.output
    if caller.script_id is None:
        raise _in_doubt(peer, f"{asked.path} has not ended.")
    await caller.store.write(waits.add, peer, call_id, caller.script_id, caller.run_id)
    if now.status == "waiting":
        await caller.store.write(waits.announce, peer, call_id, asked.path)
        why = f"has not run: it waits for the person's approval at {peer.url}/#/approvals ."
    else:
        why = f"was sent to {peer.name}, which has not answered yet."
    raise Suspend(WAITING, f"{asked.path} {why} The script goes on by itself: don't run it again.")


def _id(tx: Tx, caller: Caller) -> str:
    """Returns a call's id at the remote.

    It includes the script's random seed, since two Gofers may give their calls the same id.
    """
    script = tx.first(tables.scripts, id=caller.script_id)
    return digest([script and script.seed, caller.call_id])[:40]


def _in_doubt(peer: Peer, cause: str) -> GoferError:
    fix = f"It may have happened, or still may. Check at {peer.url} before trying again."
    return GoferError("outcome_unknown", cause, fix=fix)
