"""Keeps what a file held before it was deleted or replaced, for Undo, while there is room."""

from datetime import timedelta

from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import FileVersion, WorkspaceFile, file_versions
from gofer.services.features.files import blobs

KEPT = timedelta(days=30)
MAX_KEPT = 2000  # The most versions in one workspace.


def keep(tx: Tx, file: WorkspaceFile, replaced_by: str | None) -> FileVersion:
    return tx.insert(
        file_versions,
        workspace=file.workspace,
        path=file.path,
        hash=file.hash,
        size=file.size,
        purpose=file.purpose,
        finished=file.finished,
        replaced_by=replaced_by,
    )


def remove(tx: Tx, version: FileVersion) -> None:
    tx.delete(file_versions, id=version.id)
    blobs.release(tx, version.hash)


def trim(tx: Tx, workspace: int, room: int, counted: set[str]) -> None:
    """Drops the oldest versions until the rest fit in `room` bytes.

    A version whose hash is in `counted` takes no room, since a present file has the same bytes.
    """
    newest_first = tx.all(file_versions, workspace=workspace, order=file_versions.c.id.desc())
    for number, version in enumerate(newest_first):
        needed = 0 if version.hash in counted else version.size
        if needed > max(room, 0) or number >= MAX_KEPT:
            remove(tx, version)
        else:
            room, counted = room - needed, counted | {version.hash}


def expire(tx: Tx) -> None:
    for version in tx.all(file_versions, file_versions.c.created_at < tx.now - KEPT):
        remove(tx, version)
