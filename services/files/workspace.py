"""One agent's files. Each change is recorded with its run and its purpose."""

from dataclasses import dataclass

import sqlalchemy as sa

from services.errors import GoferError
from services.files import blobs, paths
from services.memory import roster, xml
from services.storage import Row, Tx
from services.storage.tables import agents, file_changes, files
from services.toolbox import Caller

MAX_FILES = 2000
IN_PROMPT = 15
_USAGE = sa.func.count(), sa.func.coalesce(sa.func.sum(files.c.size), 0)


@dataclass(frozen=True)
class Workspace:
    tx: Tx
    id: int
    run_id: int | None = None

    @classmethod
    def of(cls, tx: Tx, caller: Caller, child: str | None = None) -> "Workspace":
        """The caller's own or, to read, that of a child. No other can be named."""
        if not child:
            return cls(tx, caller.agent_id or 0, caller.run_id)
        if caller.agent_id:
            name = roster.fold(roster.child_name(tx, caller.agent_id, child))
            if found := tx.first(agents, folded_name=name, parent_id=caller.agent_id):
                return cls(tx, found.id)
        fix = "You can read only your own files and your children's."
        raise GoferError("not_found", f"You have no child named {child[:80]!r}.", fix=fix)

    def find(self, path: str) -> Row:
        if row := self.tx.first(files, workspace=self.id, path=paths.checked(path)):
            return row
        known = ", ".join(row.path for row in self.latest(20)) or "none"
        raise GoferError("not_found", f"There is no file {path!r}.", fix=f"Files: {known}.")

    def read(self, path: str) -> bytes:
        return blobs.read(self.tx, self.find(path).hash)

    def under(self, folder: str = "") -> list[Row]:
        rows = self.tx.all(files, workspace=self.id, order=files.c.path)
        prefix = f"{paths.checked(folder)}/" if folder.strip("./") or ".." in folder else ""
        return [row for row in rows if row.path.startswith(prefix)]

    def latest(self, limit: int) -> list[Row]:
        """Unfinished ones first."""
        rows = self.tx.all(files, workspace=self.id, order=files.c.created_at.desc())
        return sorted(rows, key=lambda row: row.finished)[:limit]

    def write(self, path: str, data: bytes, purpose: str, quota: int, finished: bool = True) -> Row:
        """Growing past the quota raises, which undoes the transaction."""
        _, before = self._usage()
        row = self.put(path, blobs.keep(self.tx, data), len(data), purpose, finished)
        count, size = self._usage()
        if size > max(quota, before) or count > MAX_FILES:
            message = f"A workspace holds at most {quota // 10**6} MB in {MAX_FILES:,} files."
            raise GoferError("quota", f"Nothing was written. {message}", fix="Delete some first.")
        return row

    def put(self, path: str, digest: str, size: int, purpose: str, finished: bool = True) -> Row:
        path = paths.checked(path)
        old = self.tx.first(files, workspace=self.id, path=path)
        self.tx.delete(files, workspace=self.id, path=path)
        values = dict(hash=digest, size=size, finished=finished, run_id=self.run_id)
        row = self.tx.insert(files, workspace=self.id, path=path, purpose=purpose, **values)
        if old:
            blobs.release(self.tx, old.hash)
        self._record(path, "written" if finished else "begun", purpose)
        return row

    def move(self, path: str, to: str, purpose: str) -> Row:
        old, to = self.find(path), paths.checked(to)
        if self.tx.first(files, workspace=self.id, path=to):
            raise GoferError("conflict", f"{to} exists already.", fix="Delete it first.")
        self._record(old.path, f"moved to {to}", purpose)
        return self.tx.update(files, {"path": to}, workspace=self.id, path=old.path)[0]

    def delete(self, path: str, purpose: str) -> None:
        old = self.find(path)
        self.tx.delete(files, workspace=self.id, path=old.path)
        blobs.release(self.tx, old.hash)
        self._record(old.path, "deleted", purpose)

    def for_prompt(self) -> str:
        def line(row: Row) -> str:
            about = {"path": row.path, "bytes": row.size, "finished": str(row.finished).lower()}
            return xml.element("file", row.purpose, about)

        rows = self.latest(IN_PROMPT + 1)
        more = ["<more/>"] * (len(rows) > IN_PROMPT)
        return xml.section("workspace", [*map(line, rows[:IN_PROMPT]), *more])

    def _usage(self) -> tuple[int, int]:
        count, size = self.tx.one(files, workspace=self.id, columns=_USAGE)
        return count, size

    def _record(self, path: str, action: str, purpose: str) -> None:
        change = dict(path=path, action=action, purpose=purpose, run_id=self.run_id)
        self.tx.insert(file_changes, workspace=self.id, **change)
