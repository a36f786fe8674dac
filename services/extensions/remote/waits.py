"""Scripts that wait for a call at a mounted Gofer, and their waking once it has ended."""

from gofer.services.base.logs import log
from gofer.services.base.storage import Job, Row, Tx, new_id, tables
from gofer.services.core.chat import conversation
from gofer.services.core.scripts import runs
from gofer.services.core.toolbox import Caller
from gofer.services.core.toolbox.approvals import EMBEDDED
from gofer.services.core.toolbox.journal import INSIDE
from gofer.services.extensions.remote.peer import Peer
from gofer.services.extensions.sources import records

SCRIPT = "script:"  # begins the argument of a `decided` job that has no card here


def add(tx: Tx, peer: Peer, call_id: str, caller: Caller) -> None:
    script_id = str(caller.script_id).partition(INSIDE)[0]
    wait = {"script_id": script_id, "run_id": caller.run_id}
    records.keep_part(tx, _shelf(peer.name), call_id, wait)


def announce(tx: Tx, peer: Peer, call_id: str, path: str) -> None:
    if not log.keyed(tx, key := f"remote:{call_id}"):
        text = f"{path} waits for your approval at {peer.name}."
        conversation.show(tx, "note", text, key=key, link=f"{peer.url}/#/approvals")


def listed(tx: Tx, name: str) -> list[Row]:
    """Each row's `name` is the id of a call."""
    return tx.all(tables.source_parts, source_id=_shelf(name))


def is_abandoned(tx: Tx, wait: Row) -> bool:
    run_id = wait.value["run_id"]
    return bool(run_id) and not tx.first(tables.runs, tables.UNFINISHED_RUN, id=run_id)


def end(tx: Tx, wait: Row) -> None:
    """Runs the script again. Its call then has the same id, and so only collects the answer."""
    if not tx.delete(tables.source_parts, source_id=wait.source_id, name=wait.name):
        return
    cause, script_id = f"remote.{new_id()}", wait.value["script_id"]
    if wait.value["run_id"]:
        runs.resume(tx, wait.value["run_id"], cause)
    elif not script_id.startswith(EMBEDDED):  # whose own program resumes it
        tx.enqueue(Job("decided", cause, script_id, SCRIPT + script_id))


def _shelf(name: str) -> str:
    return f"waits:{name}"
