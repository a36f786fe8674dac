"""Finds and deletes the files that hold given words."""

from collections.abc import Callable

from gofer.services.base.storage import Row, Tx, tables
from gofer.services.base.text import textfile
from gofer.services.features.files import attachments, blobs, versions


def holding(tx: Tx, holds: Callable[[str], bool]) -> list[tuple[str, Row]]:
    """Each with its name. Words inside a PDF, a picture or an archive are not seen."""
    known: dict[str, bool] = {}

    def inside(digest: str) -> bool:
        if digest not in known:
            data = blobs.read(tx, digest)
            is_text = b"\0" not in data[:1000] or data.startswith((b"\xff\xfe", b"\xfe\xff"))
            known[digest] = holds(textfile.lenient(data) if is_text else data.decode("latin-1"))
        return known[digest]

    named = [(row.path, row) for row in tx.all(tables.files)]
    named += [(f"{row.path} (an earlier version)", row) for row in tx.all(tables.file_versions)]
    named += [(row.name, row) for row in tx.all(tables.attachments)]
    return [(name, row) for name, row in named if holds(_words(row)) or inside(row.hash)]


def delete(tx: Tx, rows: list[Row]) -> None:
    for row in rows:
        if hasattr(row, "replaced_by"):
            versions.remove(tx, row)
        elif hasattr(row, "path"):
            tx.delete(tables.files, workspace=row.workspace, path=row.path)
            blobs.release(tx, row.hash)
        else:
            attachments.remove(tx, [row])


def _words(row: Row) -> str:
    """What is written about a file, and goes only with it."""
    if hasattr(row, "replaced_by"):
        return f"{row.path}\n{row.purpose}"
    return str(row.path if hasattr(row, "path") else row.name)
