"""Finds and deletes the files that hold given words."""

from collections.abc import Callable
from contextlib import suppress

from gofer.services.base.documents import package, worker
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import FileVersion, StoredAttachment, WorkspaceFile
from gofer.services.base.text import textfile
from gofer.services.features.files import attachments, blobs, versions
from gofer.services.features.mail.mime import mail_text

SECONDS = 10  # One file gets this long, since a transaction is open meanwhile.
StoredFile = WorkspaceFile | FileVersion | StoredAttachment


def containing(tx: Tx, holds: Callable[[str], bool]) -> list[tuple[str, StoredFile]]:
    """The files that hold the words, with their names.

    Words inside a PDF, a picture or a zip archive are not seen.
    """
    known: dict[str, bool] = {}

    def inside(name: str, digest: str) -> bool:
        if digest not in known:
            known[digest] = holds(words_in(name, blobs.read(tx, digest)))
        return known[digest]

    named: list[tuple[str, StoredFile]] = [(row.path, row) for row in tx.all(tables.files)]
    named += [(f"{row.path} (an earlier version)", row) for row in tx.all(tables.file_versions)]
    named += [(row.name, row) for row in tx.all(tables.attachments)]
    return [
        (name, row) for name, row in named if holds(_description(row)) or inside(name, row.hash)
    ]


def words_in(name: str, data: bytes) -> str:
    """Office files and saved mails hold their words packed or encoded, so those are opened."""
    is_text = b"\0" not in data[:1000] or data.startswith((b"\xff\xfe", b"\xfe\xff"))
    opened = ""
    with suppress(GoferError):
        if data.startswith(b"PK\3\4"):
            opened = worker.run_blocking(name, package.all_words, name, data, seconds=SECONDS)
        elif ".eml" in name.lower():
            opened = worker.run_blocking(name, mail_text.describe, data, seconds=SECONDS)
    return f"{opened}\n{textfile.lenient(data) if is_text else data.decode('latin-1')}"


def delete(tx: Tx, rows: list[StoredFile]) -> None:
    for row in rows:
        if isinstance(row, FileVersion):
            versions.remove(tx, row)
        elif isinstance(row, WorkspaceFile):
            tx.delete(tables.files, workspace=row.workspace, path=row.path)
            blobs.release(tx, row.hash)
        else:
            attachments.remove(tx, [row])


def _description(row: StoredFile) -> str:
    """The text about a file that can be forgotten only by deleting the file."""
    if isinstance(row, FileVersion):
        return f"{row.path}\n{row.purpose}"
    return row.path if isinstance(row, WorkspaceFile) else row.name
