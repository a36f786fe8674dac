"""Records the scripts that wait for a call at a mounted Gofer, and resumes each when it ends."""

from gofer.services.base.logs import log
from gofer.services.base.storage import Job, Tx, new_id, tables
from gofer.services.base.storage.tables import RemoteWait, remote_waits
from gofer.services.core.chat import conversation
from gofer.services.core.scripts import runs, scripts
from gofer.services.core.toolbox import origins
from gofer.services.extensions.remote.peer import Peer


def add(tx: Tx, peer: Peer, call_id: str, script_id: str, run_id: int | None) -> None:
    if not tx.first(remote_waits, remote=peer.name, call_id=call_id):
        outermost = scripts.outermost(script_id)
        tx.insert(
            remote_waits, remote=peer.name, call_id=call_id, script_id=outermost, run_id=run_id
        )


def announce(tx: Tx, peer: Peer, call_id: str, path: str) -> None:
    """Tells the person, once, that a card waits for them at the other Gofer."""
    if not log.find_by_key(tx, key := f"remote:{call_id}"):
        text = f"{path} waits for your approval at {peer.name}."
        conversation.show(tx, "note", text, key=key, link=f"{peer.url}/#/approvals")


def listed(tx: Tx, remote: str) -> list[RemoteWait]:
    return tx.all(remote_waits, remote=remote)


def is_abandoned(tx: Tx, wait: RemoteWait) -> bool:
    """Whether the run that made the call has ended, so that nothing would collect the answer."""
    return bool(wait.run_id) and not tx.first(tables.runs, tables.UNFINISHED_RUN, id=wait.run_id)


def end(tx: Tx, wait: RemoteWait) -> None:
    """Runs the script again. Its call then has the same id, and so only collects the answer."""
    if not tx.delete(remote_waits, remote=wait.remote, call_id=wait.call_id):
        return
    job_id = f"remote.{new_id()}"
    if wait.run_id:
        runs.resume(tx, wait.run_id, job_id)
    elif origins.is_resumed_by_server(tx, wait.script_id):
        # The card was at the other Gofer, so the job names the script in place of a card.
        tx.enqueue(Job("decided", job_id, wait.script_id, wait.script_id))
