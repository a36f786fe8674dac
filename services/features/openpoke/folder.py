"""Reads an OpenPoke data folder, and never writes to it. Any of its files may be absent."""

import json
import re
import shutil
import sqlite3
import unicodedata
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zoneinfo import ZoneInfo

from gofer.services.base.errors import GoferError
from gofer.services.base.text import textfile
from gofer.services.base.text.jsontext import well_formed
from gofer.services.features.openpoke import logs
from gofer.services.features.openpoke.logs import OpenPokeEntry
from gofer.services.features.triggers.recurrence import zone

CONVERSATION = "conversation/poke_conversation.log"
MEMORY = "conversation/poke_working_memory.log"
AGENTS = "execution_agents"
ROSTER = f"{AGENTS}/roster.json"
TRIGGERS = "triggers.db"
ZONE = "timezone.txt"
CHAT_TAGS = ("user_message", "poke_reply", "agent_message", "wait")
AGENT_TAGS = ("agent_request", "agent_action", "tool_response", "agent_response")
INTERNAL_LOGS = ("gmail-execution-agent", "task-email-search")


@dataclass
class OpenPokeFolder:
    path: Path
    problems: list[str] = field(default_factory=list)  # What could not be imported.
    remarks: list[str] = field(default_factory=list)

    @staticmethod
    def find(given: Path) -> "OpenPokeFolder":
        if not given.is_dir():
            cause = "is a file, not a folder" if given.exists() else "does not exist"
        else:
            for path in (given, given / "data", given / "server" / "data"):
                if any((path / n).exists() for n in (CONVERSATION, MEMORY, AGENTS, TRIGGERS, ZONE)):
                    return OpenPokeFolder(path)
            cause = f"is not OpenPoke's: it has no {CONVERSATION}, {AGENTS}, {TRIGGERS} or {ZONE}"
        fix = "Give OpenPoke's checkout, or the server/data folder in it."
        raise GoferError("not_found", f"{given} {cause}.", fix=fix)

    def timezone(self) -> ZoneInfo | None:
        name = textfile.lenient(self._bytes(ZONE)).strip()
        try:
            return zone(name) if name else None
        except GoferError:
            self.problems.append(
                f"{ZONE}: {name[:60]!r} is not a time zone; times are read as UTC."
            )
            return None

    def conversation(self) -> list[OpenPokeEntry]:
        return self._log(CONVERSATION, CHAT_TAGS)

    def summary(self) -> tuple[str, int]:
        """The summary's text, and the position of the last entry that it covers."""
        texts = {entry.tag: entry.text for entry in self._log(MEMORY, None)}
        text = texts.get("conversation_summary", "").strip()
        try:
            return text, int(json.loads(texts["summary_info"])["last_index"]) if text else -1
        except (LookupError, TypeError, ValueError, OverflowError):
            self.problems.append(f"{MEMORY}: it does not say how far the summary reaches.")
            return text, -1

    def agents(self, also: list[str]) -> dict[str, list[OpenPokeEntry]]:
        """Each agent's log, by name. `also` names agents that may be missing from the roster."""
        files = {
            unicodedata.normalize("NFC", path.stem).lower(): f"{AGENTS}/{path.name}"
            for path in self._agent_logs()
        }
        names = list(dict.fromkeys(name for name in [*self._roster(), *also] if name.strip()))
        for stem in sorted(files.keys() - {*map(slug, names), *INTERNAL_LOGS}):
            names.append(stem.replace("-", " ").strip() or "agent")
            files[slug(names[-1])] = files[stem]
            self.remarks.append(f"{files[stem]} is not in the roster; its agent is named after it.")
        found: dict[str, list[OpenPokeEntry]] = {}
        owners: dict[str, str] = {}
        for name in names:
            file = files.get(slug(name))
            if file and (owner := owners.setdefault(file, name)) != name:
                self.remarks.append(f"“{name}” shared a log with “{owner}”, which keeps it.")
                file = None
            found[name] = self._log(file, AGENT_TAGS) if file else []
        return found

    def triggers(self) -> list[dict[str, Any]]:
        """Reads from a copy of the database, since even opening it writes files beside it."""
        if not (self.path / TRIGGERS).exists():
            return []
        rows = []
        try:
            with TemporaryDirectory() as scratch:
                shutil.copyfile(self.path / TRIGGERS, Path(scratch, TRIGGERS))
                with suppress(FileNotFoundError):
                    shutil.copyfile(self.path / f"{TRIGGERS}-wal", Path(scratch, f"{TRIGGERS}-wal"))
                with closing(sqlite3.connect(Path(scratch, TRIGGERS))) as copy:
                    copy.row_factory = sqlite3.Row
                    copy.text_factory = textfile.lenient
                    for row in copy.execute("SELECT * FROM triggers ORDER BY id"):
                        # Rows are added one by one, to keep those before any damage.
                        rows.append(dict(row))
        except (OSError, sqlite3.Error) as error:
            self.problems.append(f"{TRIGGERS}: {getattr(error, 'strerror', None) or error}.")
        return rows

    def _roster(self) -> list[str]:
        try:
            names = json.loads(textfile.lenient(self._bytes(ROSTER)).strip() or "[]")
        except ValueError:
            names = None
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return list(map(well_formed, names))
        self.problems.append(f"{ROSTER}: not a JSON list of names.")
        return []

    def _agent_logs(self) -> list[Path]:
        try:
            paths = list((self.path / AGENTS).iterdir())
        except FileNotFoundError:
            return []
        except OSError as error:
            self.problems.append(f"{AGENTS}: {error.strerror}.")
            return []
        return [path for path in paths if path.suffix == ".log" and path.name[0] != "."]

    def _log(self, name: str, tags: tuple[str, ...] | None) -> list[OpenPokeEntry]:
        return logs.parse(self._bytes(name), name, tags, self.problems)

    def _bytes(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            self.problems.append(f"{name}: {error.strerror}.")
            return b""


def slug(name: str) -> str:
    """The file name of an agent's log, in NFC, since a file system may store it in either form."""
    return unicodedata.normalize("NFC", re.sub(r"[\W_]+", "-", name.lower()).strip("-") or "agent")
