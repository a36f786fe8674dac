"""A real Postgres that the tests start, and which data folders use it."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from glob import glob
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.programs import free_port, program

URLS = {}  # The keys are data folders.
HASTY = "-c fsync=off -c synchronous_commit=off -c full_page_writes=off -c wal_level=minimal"


class SharedStatements(dict):
    """SQLAlchemy's cache of compiled statements, kept across engines.

    Each test has new engines, which would spend a tenth of its time compiling the same SQL again.
    """

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        if len(self) > 5000:
            self.clear()
        super().__setitem__((key[0].name, *key[1:]), compiled)


class Postgres:
    def __init__(self, folder, options):
        newest = sorted(glob("/usr/lib/postgresql/*/bin/initdb"), reverse=True)  # noqa: PTH207
        self._bin = Path(program(*newest, "initdb")).resolve().parent
        self.data = Path(folder, "data")
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(folder, self._user)
        self.port = free_port()
        place = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._options = f"{place} -c max_wal_senders=0 -c max_connections=300 {options}"
        self._numbers = count()
        # Not the C locale, so that anything which leans on its order is found out.
        locale = ["--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en"]
        self._run("initdb", "--no-sync", "-U", "gofer", "-A", "trust", "-E", "UTF8", *locale)

    def start(self):
        self._run("pg_ctl", "start", "-w", "-o", self._options, "-l", self.data.parent / "log")

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def create(self, like="template1"):
        """The address of a new database, which is a copy of the one at `like`."""
        name = f"gofer{next(self._numbers)}"
        self._sql(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]} STRATEGY file_copy")
        return self._url(name)

    def drop(self, url):
        self._sql(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _url(self, name):
        return f"postgresql://gofer@127.0.0.1:{self.port}/{name}"

    def _sql(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _run(self, name, *arguments):
        command = [self._bin / name, *arguments, "-D", self.data]
        ran = subprocess.run(command, user=self._user, cwd="/", capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr


@contextmanager
def running(options=HASTY):
    with TemporaryDirectory() as folder:
        server = Postgres(folder, options)
        server.start()
        try:
            yield server
        finally:
            server.stop()


def stored_bytes(store):
    """All that is on disk; of Postgres, all that is in any table."""
    if store.db.engine.name == "sqlite":
        folder = Path(store.db.backend.name).parent
        return b"".join(path.read_bytes() for path in folder.glob("gofer.db*"))
    listing = """SELECT schemaname || '.' || tablename FROM pg_tables
        WHERE schemaname IN ('public', 'dbos')"""
    with store.db.engine.connect() as connection:
        names = connection.exec_driver_sql(listing).scalars().all()
        rows = [connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names]
    return repr(rows).encode()
