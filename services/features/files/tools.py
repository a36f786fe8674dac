"""The `files` tools, which are a script's only way to a workspace."""

import asyncio
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import ConfigDict, StringConstraints

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import WorkspaceFile, file_changes, file_versions
from gofer.services.base.text.textfile import Decoded
from gofer.services.core.chat import conversation
from gofer.services.core.toolbox import Caller, Shape, journal, tool
from gofer.services.features.files import attachments, paths, readers
from gofer.services.features.files.workspace import Workspace

Purpose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
Encoding = Literal["text", "base64"]


class FileInfo(Shape):
    path: str
    size: int
    purpose: str
    finished: bool


class ChangeInfo(Shape):
    model_config = ConfigDict(title="Change")  # The name that models see.

    path: str
    action: str
    purpose: str
    run: int | None
    at: str


class CsvTable(Shape):
    model_config = ConfigDict(title="Table")  # The name that models see.

    columns: list[str]
    rows: list[dict[str, str]]
    decimal_mark: str | None
    """With ",", 1.234,50 is 1234.5."""
    guessed_encoding: str | None


@dataclass(frozen=True)
class FileTools:
    quota: int  # The bytes that a workspace may hold.

    @tool(effect="read")
    async def read(
        self, caller: Caller, path: str, encoding: str = "text", child: str | None = None
    ) -> str:
        """Read a file of your workspace, or of a child agent's. A PDF gives its text.

        Args:
            encoding: "base64" for bytes, or one such as "windows-1250" if accents come out wrong.
        """
        data = await _content(caller, path, child)
        if encoding == "base64":
            return b64encode(data).decode()
        return (await _text(caller, path, data, encoding)).text

    @tool(effect="read")
    async def read_table(
        self,
        caller: Caller,
        path: str,
        header: bool = True,
        child: str | None = None,
        encoding: str = "text",
    ) -> CsvTable:
        """Read a CSV file, in any dialect."""
        content = await _text(caller, path, await _content(caller, path, child), encoding)
        columns, rows = await asyncio.to_thread(readers.table, path, content.text, header)
        mark = readers.decimal_mark(rows)
        return CsvTable(
            columns=columns, rows=rows, decimal_mark=mark, guessed_encoding=content.guessed
        )

    @tool(effect="write")
    def write(
        self,
        tx: Tx,
        caller: Caller,
        path: str,
        content: str,
        purpose: Purpose,
        encoding: Encoding = "text",
        finished: bool = True,
    ) -> FileInfo:
        """Create or replace a file. You are later told its `purpose`, and if it was `finished`."""
        data = _decoded(content) if encoding == "base64" else content.encode()
        return info(Workspace.of(tx, caller).write(path, data, purpose, self.quota, finished))

    @tool(effect="write")
    def share(self, tx: Tx, caller: Caller, path: str, note: str = "") -> None:
        """Show a file in the chat, for the person to download. This costs no model call."""
        row = Workspace.of(tx, caller).find(path)
        shared = attachments.view(
            attachments.create(tx, row.path, row.hash, row.size, row.workspace)
        )
        attachments.bind(
            tx, conversation.show(tx, "file", note[:2000] or row.purpose, files=[shared])
        )

    @tool(effect="read", listed=False)
    def list_(
        self, tx: Tx, caller: Caller, folder: str = "", child: str | None = None
    ) -> list[FileInfo]:
        """List the files of your workspace, or of a child agent's."""
        return list(map(info, Workspace.of(tx, caller, child).under(folder)))

    @tool(effect="write", listed=False)
    def move(self, tx: Tx, caller: Caller, path: str, to: str, purpose: Purpose) -> FileInfo:
        """Move or rename a file in your workspace."""
        return info(Workspace.of(tx, caller).move(path, to, purpose))

    @tool(effect="write", listed=False)
    def delete(self, tx: Tx, caller: Caller, path: str, purpose: Purpose) -> None:
        """Delete a file from your workspace."""
        Workspace.of(tx, caller).delete(path, purpose)

    @tool(effect="write", hidden=True)
    def restore(self, tx: Tx, version: int) -> None:
        """Undo a file's deletion or replacement."""
        if not (row := tx.first(file_versions, id=version)):
            raise GoferError(
                "conflict", "That file is no longer kept, so it can't be brought back."
            )
        Workspace(tx, row.workspace).restore(row, self.quota)

    @tool(effect="read", listed=False)
    def changes(self, tx: Tx, caller: Caller, path: str | None = None) -> list[ChangeInfo]:
        """The history of your workspace or of one file: its last 100 changes, newest first."""
        own, newest = Workspace.of(tx, caller).id, file_changes.c.id.desc()
        where = [file_changes.c.path == paths.checked(path)] if path else []
        rows = tx.all(file_changes, *where, order=newest, limit=100, workspace=own)
        return [
            ChangeInfo(
                path=r.path,
                action=r.action,
                purpose=r.purpose,
                run=r.run_id,
                at=r.created_at.isoformat(),
            )
            for r in rows
        ]


def info(row: WorkspaceFile) -> FileInfo:
    return FileInfo(path=row.path, size=row.size, purpose=row.purpose, finished=row.finished)


async def _content(caller: Caller, path: str, child: str | None) -> bytes:
    return await caller.store.read(lambda tx: Workspace.of(tx, caller, child).read(path))


async def _text(caller: Caller, path: str, data: bytes, encoding: str) -> Decoded:
    decoded = await readers.text(path, data, None if encoding == "text" else encoding)
    if decoded.guessed:
        notice = (
            f"The encoding of {path} was guessed to be {decoded.guessed}. If accents or letters"
            " look wrong, read it again with another `encoding`."
        )
        await caller.store.write(journal.add_notice, caller, notice)
    return decoded


def _decoded(text: str) -> bytes:
    try:
        return b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise GoferError("invalid_arguments", "`content` is not base64.") from None
