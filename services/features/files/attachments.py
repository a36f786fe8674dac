"""Files on messages, by which a file passes between the person and an agent, or between agents."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import compress

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, new_id
from gofer.services.base.storage.tables import (
    LogEntry,
    StoredAttachment,
    WorkspaceFile,
    attachments,
    log,
)
from gofer.services.core.chat.conversation import AttachmentView
from gofer.services.features.files import blobs, paths
from gofer.services.features.files.workspace import Workspace

FOLDER = "attached"
MAX_UNSENT = 50
UNSENT_FOR = timedelta(days=1)


def upload(tx: Tx, name: str, data: bytes) -> StoredAttachment:
    """Stores a file for a coming message. Unsent ones are dropped after a day, or if too many."""
    unsent = tx.all(attachments, entry_id=None, order=attachments.c.created_at.desc())
    is_old = [
        n >= MAX_UNSENT - 1 or row.created_at < tx.now - UNSENT_FOR for n, row in enumerate(unsent)
    ]
    remove(tx, list(compress(unsent, is_old)))
    tx.must_reach_disk = True
    return create(tx, name, blobs.keep(tx, data), len(data))


def withdraw(tx: Tx, attachment_id: str) -> None:
    """Drops an upload, unless it has been sent with a message."""
    remove(tx, tx.all(attachments, id=attachment_id, entry_id=None))


def create(
    tx: Tx, name: str, digest: str, size: int, workspace: int | None = None
) -> StoredAttachment:
    name = paths.name_for(name)
    return tx.insert(
        attachments,
        id=new_id(),
        name=name,
        type=paths.type_of(name),
        hash=digest,
        size=size,
        workspace=workspace,
    )


def find(tx: Tx, attachment_id: str) -> StoredAttachment:
    if row := tx.first(attachments, id=attachment_id):
        return row
    raise GoferError("not_found", "That file is no longer here.", fix="Attach it again.")


def existing(tx: Tx, ids: Sequence[str]) -> list[StoredAttachment]:
    """The attachments with these ids, without those that have been forgotten since."""
    return [row for one in ids if (row := tx.first(attachments, id=one))]


def is_uploaded(tx: Tx, digest: str) -> bool:
    """Whether the person attached these very bytes to a message."""
    rows = tx.all(attachments, attachments.c.entry_id.is_not(None), hash=digest)
    return any(tx.first(log, id=row.entry_id, tag="user_message") for row in rows)


def bind(tx: Tx, entry: LogEntry) -> None:
    """Ties the files that a message lists to that message, so that they are kept."""
    for file in entry.attributes.get("files", []):
        tx.update(attachments, {"entry_id": entry.id}, id=file["id"], entry_id=None)


def view(row: StoredAttachment) -> AttachmentView:
    return {"id": row.id, "name": row.name, "type": row.type, "size": row.size}


def deliver(
    workspace: Workspace, files: Sequence[tuple[str, StoredAttachment | WorkspaceFile]], sender: str
) -> str:
    """Puts files in a workspace, and returns the line that tells its agent where they are."""
    placed: list[str] = []
    for name, row in files:
        path, (stem, dot, ending) = f"{FOLDER}/{name}", name.partition(".")
        if path in placed:
            path = f"{FOLDER}/{stem} {len(placed) + 1}{dot}{ending}"
        placed.append(workspace.put(path, row.hash, row.size, f"Attached by {sender}.").path)
    return f"\n\nAttached, in your workspace: {', '.join(placed)}" if placed else ""


def remove(tx: Tx, rows: Sequence[StoredAttachment]) -> None:
    for row in rows:
        tx.delete(attachments, id=row.id)
        blobs.release(tx, row.hash)
