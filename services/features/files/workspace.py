"""A workspace, which holds one agent's files. Each change is recorded with its run and purpose."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gofer.services.base.errors import GoferError
from gofer.services.base.logs import xml
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import (
    FileVersion,
    WorkspaceFile,
    agents,
    attachments,
    file_changes,
    file_versions,
    files,
)
from gofer.services.core.chat import conversation, roster
from gofer.services.core.toolbox import Caller
from gofer.services.features.files import blobs, paths, versions

MAX_FILES = 2000
IN_PROMPT = 15


@dataclass(frozen=True)
class Workspace:
    tx: Tx
    id: int
    run_id: int | None = None
    script_id: str | None = None

    @classmethod
    def of(cls, tx: Tx, caller: Caller, child: str | None = None) -> "Workspace":
        """The caller's own workspace, or a child's for reading. No other can be named."""
        if not child:
            return cls(tx, caller.agent_id or 0, caller.run_id, caller.script_id)
        if caller.agent_id:
            name = roster.fold(roster.child_name(tx, caller.agent_id, child))
            if found := tx.first(agents, folded_name=name, parent_id=caller.agent_id):
                return cls(tx, found.id)
        fix = "You can read only your own files and your children's."
        raise GoferError("not_found", f"You have no child named {child[:80]!r}.", fix=fix)

    def find(self, path: str) -> WorkspaceFile:
        if row := self.tx.first(files, workspace=self.id, path=paths.checked(path)):
            return row
        known = ", ".join(row.path for row in self.latest(20)) or "none"
        raise GoferError("not_found", f"There is no file {path!r}.", fix=f"Files: {known}.")

    def read(self, path: str) -> bytes:
        return blobs.read(self.tx, self.find(path).hash)

    def split(self, path: str) -> tuple[str, str]:
        """Divides a path into the file that it begins with, if any, and the rest."""
        parts = paths.checked(path).split("/")
        for n in range(len(parts), 0, -1):
            if self.tx.first(files, workspace=self.id, path="/".join(parts[:n])):
                return "/".join(parts[:n]), "/".join(parts[n:])
        return path, ""

    def under(self, folder: str = "") -> list[WorkspaceFile]:
        rows = self.tx.all(files, workspace=self.id, order=files.c.path)
        prefix = f"{paths.checked(folder)}/" if folder.strip("./") or ".." in folder else ""
        return [row for row in rows if row.path.startswith(prefix)]

    def latest(self, limit: int) -> list[WorkspaceFile]:
        """The newest files, with the unfinished ones first."""
        rows = self.tx.all(files, workspace=self.id, order=files.c.created_at.desc())
        return sorted(rows, key=lambda row: row.finished)[:limit]

    def write(
        self, path: str, data: bytes, purpose: str, quota: int, finished: bool = True
    ) -> WorkspaceFile:
        old = self.tx.first(files, workspace=self.id, path=paths.checked(path))
        digest = blobs.keep(self.tx, data)
        version = None
        if old and old.hash != digest and not self._is_scratch(old):
            version = versions.keep(self.tx, old, digest)
        with self.within(quota):
            row = self.put(path, digest, len(data), purpose, finished)
        if version:
            self._note("replaced", version)
        return row

    @contextmanager
    def within(self, quota: int) -> Iterator[None]:
        """Raises if the block grows the workspace past the quota, which undoes the transaction."""
        count_before, before, _ = self._usage()
        yield
        count, size, hashes = self._usage()
        if size > max(quota, before) or count > max(MAX_FILES, count_before):
            message = (
                f"Nothing was written. A workspace holds at most {quota // 10**6} MB in"
                f" {MAX_FILES:,} files, counting those that it has shared in the chat."
            )
            fix = "Delete some first. Shared ones go when the person clears the chat."
            raise GoferError("quota", message, fix=fix)
        versions.trim(self.tx, self.id, quota - size, hashes)

    def put(
        self, path: str, digest: str, size: int, purpose: str, finished: bool = True
    ) -> WorkspaceFile:
        path = paths.checked(path)
        old = self.tx.first(files, workspace=self.id, path=path)
        self.tx.delete(files, workspace=self.id, path=path)
        row = self.tx.insert(
            files,
            workspace=self.id,
            path=path,
            purpose=purpose,
            hash=digest,
            size=size,
            finished=finished,
            run_id=self.run_id,
        )
        if old:
            blobs.release(self.tx, old.hash)
        self._record(path, "written" if finished else "begun", purpose)
        return row

    def move(self, path: str, to: str, purpose: str) -> WorkspaceFile:
        old, to = self.find(path), paths.checked(to)
        if self.tx.first(files, workspace=self.id, path=to):
            raise GoferError("conflict", f"{to} exists already.", fix="Delete it first.")
        self._record(old.path, f"moved to {to}", purpose)
        return self.tx.update(files, {"path": to}, workspace=self.id, path=old.path)[0]

    def delete(self, path: str, purpose: str) -> None:
        old = self.find(path)
        if not self._is_triggers_own(old):
            self._note("deleted", versions.keep(self.tx, old, None))
        self.tx.delete(files, workspace=self.id, path=old.path)
        blobs.release(self.tx, old.hash)
        self._record(old.path, "deleted", purpose)

    def restore(self, version: FileVersion, quota: int) -> None:
        """Undo the change that `version` was kept for."""
        now = self.tx.first(files, workspace=self.id, path=version.path)
        if (now and now.hash) not in (version.replaced_by, version.hash):
            message = f"{version.path} has changed again since, so it was left as it is."
            raise GoferError("conflict", message)
        try:
            with self.within(quota):
                self.put(
                    version.path, version.hash, version.size, version.purpose, version.finished
                )
                versions.remove(self.tx, version)
        except GoferError:
            message = f"There is no room to bring {version.path} back."
            raise GoferError("conflict", message, fix="Have some files deleted first.") from None

    def for_prompt(self) -> str:
        def line(row: WorkspaceFile) -> str:
            about = {"path": row.path, "bytes": row.size, "finished": str(row.finished).lower()}
            return xml.element("file", row.purpose, about)

        rows = self.latest(IN_PROMPT + 1)
        more = ["<more/>"] * (len(rows) > IN_PROMPT)
        return xml.section("workspace", [*map(line, rows[:IN_PROMPT]), *more])

    def _usage(self) -> tuple[int, int, set[str]]:
        """The number of files, the bytes that count against the quota, and the hashes of those."""
        own = self.tx.all(files, workspace=self.id, columns=[files.c.hash, files.c.size])
        shared = self.tx.all(
            attachments, workspace=self.id, columns=[attachments.c.hash, attachments.c.size]
        )
        hashes = {row.hash for row in own}
        only_shared = {row.hash: row.size for row in shared if row.hash not in hashes}
        size = sum(row.size for row in own) + sum(only_shared.values())
        return len(own), size, hashes | only_shared.keys()

    def _is_scratch(self, file: WorkspaceFile) -> bool:
        """Whether the work that replaces a file also wrote it, so that no Undo is needed."""
        if self.run_id is not None:
            return file.run_id == self.run_id or self._is_triggers_own(file)
        began = [tables.scripts.c.created_at]
        script = self.tx.first(tables.scripts, id=self.script_id or "", columns=began)
        return bool(script and file.created_at >= script.created_at)

    def _is_triggers_own(self, file: WorkspaceFile) -> bool:
        """Whether an earlier run of the same trigger wrote the file.

        A task that keeps its state in a file must not put a note in the chat each time that it
        fires.
        """
        column = [tables.runs.c.trigger_id]
        runs = [
            self.tx.first(tables.runs, id=n or 0, columns=column)
            for n in (self.run_id, file.run_id)
        ]
        mine, writers = (run and run.trigger_id for run in runs)
        return bool(mine and mine == writers)

    def _note(self, verb: str, version: FileVersion) -> None:
        text = f"File {verb}: {version.path}"
        if self.tx.first(file_versions, id=version.id):
            conversation.note(self.tx, text, undo=("files.restore", {"version": version.id}))
        else:
            conversation.show(self.tx, "note", f"{text}. There was no room to keep the old one.")

    def _record(self, path: str, action: str, purpose: str) -> None:
        self.tx.insert(
            file_changes,
            workspace=self.id,
            path=path,
            action=action,
            purpose=purpose,
            run_id=self.run_id,
        )
