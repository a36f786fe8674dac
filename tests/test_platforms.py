"""What macOS and Windows do differently, as far as Linux can show it. See also `.ci/platforms`."""

import ast
import asyncio
import mimetypes
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import gofer
from gofer.server.ops import backups
from gofer.services.base import subprocesses
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import sqlite
from gofer.services.core.sandbox import Limits, Sandbox, Script, process
from gofer.services.extensions.skills import wire
from gofer.services.extensions.sources import command
from gofer.services.features import export
from gofer.services.features.files import paths
from tests.harness import eventually

ROOT = Path(__file__).parents[1]
UNIX_MODULES = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}


def pretend(monkeypatch, module, platform):
    monkeypatch.setattr(module, "sys", SimpleNamespace(platform=platform))


def unportable(source):
    """Finds what mypy does not: Unix's modules and date formats, and text in no named encoding."""
    tree, found = (
        ast.parse(source),
        re.findall(r"""(?::|strftime\(.)[^"'{}\n]*%-[a-zA-Z]""", source),
    )
    for node in tree.body:
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names if alias.name in UNIX_MODULES]
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and "encoding" not in {k.arg for k in node.keywords}:
            name, text = getattr(node.func, "attr", None), ast.unparse(node)
            is_text = (name, len(node.args)) in (("read_text", 0), ("write_text", 1))
            is_text |= bool(
                re.fullmatch(r"subprocess\..*text=True.*|.*path.*\.open\(('[rwa]')?\)", text)
            )
            found += [text] * is_text
    return found


def test_the_source_assumes_no_encoding_and_no_unix():
    files = [
        path for top in ("agents", "server", "services") for path in (ROOT / top).rglob("*.py")
    ]
    assert [(p.name, one) for p in files for one in unportable(p.read_text("utf-8"))] == []
    for source in ("import pwd", "p.read_text()", "path.open('w')", "f'{t:%a %-d}'"):
        assert unportable(source)


def test_an_old_or_reduced_sqlite_is_named_before_any_file_is_opened(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
        with pytest.raises(GoferError, match=r"needs 3\.35\. Install"):
            sqlite.Sqlite(tmp_path / "gofer.db")

    class WithoutFts5(sqlite3.Connection):
        def execute(self, statement):
            return super().execute(statement.replace("fts5", "absent"))

    monkeypatch.setattr(sqlite3, "connect", WithoutFts5)
    with pytest.raises(GoferError, match=r"lacks full-text search \(FTS5\)"):
        sqlite.Sqlite(tmp_path / "gofer.db")


def test_a_command_on_windows_keeps_its_backslashes(monkeypatch):
    assert command.Command.parse(r"run a\ b #c").words == ["run", "a b", "#c"]
    pretend(monkeypatch, command, "win32")
    parsed = command.Command.parse(r'DIR=C:\data "C:\Program Files\x.exe" \\nas\share\ -y')
    assert parsed.words == [r"C:\Program Files\x.exe", "\\\\nas\\share\\", "-y"]
    assert parsed.env == {"DIR": r"C:\data"}


def test_an_export_unpacks_whole_on_any_system():
    given = ["Notes.md", "notes.md", "Re: why?.txt", "aux.csv", "con/a.", "console.log", "Été.pdf"]
    taken = set()
    assert [export.portable(f"w/{name}", taken)[2:] for name in given] == [
        *("Notes.md", "notes (2).md", "Re_ why_.txt", "_aux.csv", "_con/a_"),
        *("console.log", "Été.pdf"),
    ]


def test_a_child_gets_what_windows_needs_and_no_secret(monkeypatch):
    monkeypatch.setenv("SYSTEMROOT", r"C:\Windows")
    monkeypatch.setenv("GOFER_TOKEN", "secret")
    given = subprocesses.python_environment()
    assert (given["SYSTEMROOT"], "GOFER_TOKEN" in given) == (r"C:\Windows", False)


async def test_without_process_groups_a_programs_children_are_still_stopped(monkeypatch):
    pipe = subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        "sh", "-c", "sleep 60 >&- & echo $!; read line", stdin=pipe, stdout=pipe
    )
    family = subprocesses.ProcessFamily(child.pid)
    grandchild = psutil.Process(int(await child.stdout.readline()))
    family.note_members()
    await child.communicate(b"\n")
    pretend(monkeypatch, subprocesses, "win32")
    family.stop(by_force=False)

    def has_ended():
        with suppress(psutil.NoSuchProcess):
            return grandchild.status() == psutil.STATUS_ZOMBIE
        return True

    await eventually(has_ended)


@pytest.mark.slow
async def test_without_linuxs_limits_a_scripts_memory_is_still_capped(tmp_path, monkeypatch):
    pretend(monkeypatch, process, "darwin")
    sandbox = Sandbox(tmp_path, Limits(seconds=30, memory_mb=64, output_bytes=1000, calls=1))
    fill = "const all = []; for (let i = 0; i < 30; i++) all.push(new Uint8Array(1e7).fill(1));"
    try:
        result = await sandbox.run(Script(f"{fill} for (;;);", {}, 0, 1, "UTC"), None)
        assert "memory cap of 64 MB" in result.error
        assert (await sandbox.run(Script("return 1", {}, 0, 1, "UTC"), None)).output == 1
    finally:
        await sandbox.close()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("is_over", "seconds", "status"), [(False, 0, wire.TIMED_OUT), (True, 60, wire.OUT_OF_MEMORY)]
)
def test_a_skills_worker_ends_itself_without_signals(is_over, seconds, status):
    program = (
        "import ctypes; from gofer.services.extensions.skills.worker.watchdog import Watchdog;"
        f"Watchdog(lambda: {is_over}).arm({seconds}); ctypes.CDLL(None).sleep(30)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == status


async def test_media_types_do_not_come_from_the_registry(assistant, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    monkeypatch.setitem(mimetypes.types_map, ".csv", "application/vnd.ms-excel")
    script = await assistant.http.get(f"{assistant.url}/app.js")
    assert script.headers["content-type"] == "text/javascript; charset=utf-8"
    assert paths.type_of("A.CSV") == "text/csv"
    assert paths.type_of("a.xlsx").endswith("spreadsheetml.sheet")


@pytest.fixture
def open_files_stay(monkeypatch):
    """As on Windows, a file that is open cannot be moved, replaced or deleted, nor its folder."""

    def guarded(act):
        def refuse_if_open(*places, **options):
            for held in psutil.Process().open_files():
                named = (place for place in places if isinstance(place, str | Path))
                if any(Path(held.path).is_relative_to(place) for place in named):
                    assert held.path.endswith((".lock", ".migrating")), f"{held.path} is open"
            return act(*places, **options)

        return refuse_if_open

    for module, name in (os, "replace"), (os, "rename"), (os, "unlink"), (shutil, "rmtree"):
        monkeypatch.setattr(module, name, guarded(getattr(module, name)))


@pytest.mark.sqlite
async def test_a_backup_is_restored_with_no_file_open(assistant, home, tmp_path, open_files_stay):
    await assistant.run("return 1")
    await asyncio.to_thread(backups.write, home, tmp_path / "backup.zip")
    cards = assistant.container.approvals
    await asyncio.to_thread(backups.stage, home, tmp_path / "backup.zip", cards, lambda: None)
    await assistant.stop()
    backups.apply(home)
    assert not backups.is_staged(home)


@pytest.mark.slow
async def test_a_temporary_gofer_closes_its_files_before_it_deletes_them(open_files_stay):
    async with gofer.Gofer() as assistant:
        assert (await assistant.run("return 6 * 7")).output == 42
