"""Finds and deletes the files that hold given words."""

from collections.abc import Callable

from services.files import attachments, blobs
from services.storage import Row, Tx, tables
from services.text import textfile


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
    named += [(row.name, row) for row in tx.all(tables.attachments)]
    return [(name, row) for name, row in named if holds(name) or inside(row.hash)]


def delete(tx: Tx, rows: list[Row]) -> None:
    for row in rows:
        if hasattr(row, "workspace"):
            tx.delete(tables.files, workspace=row.workspace, path=row.path)
            blobs.release(tx, row.hash)
        else:
            attachments.remove(tx, [row])
