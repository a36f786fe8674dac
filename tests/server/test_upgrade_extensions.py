"""Views, calls between Gofers and programs' scripts go on after an upgrade from schema 0005."""

import io
import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
import sqlalchemy as sa
from alembic import command, config

from gofer.services.base.clock import system_clock
from gofer.services.base.storage import OWNER, Database, migrations, tables
from tests.fakes import mcp_app
from tests.fakes.office import FakeOffice
from tests.harness import Assistant, eventually, served

pytestmark = pytest.mark.slow
KILLED_AT = "2026-12-29T14:10:10Z"
ENDED, OPEN = "fe8ba79f63ad0c492065c188d6cae48c4ba3e236", "c5a61b8ae49e76d7757cfeb0efa1ba28fbb416c5"


def load(home, office_url="http://127.0.0.1:9"):
    (html := home / "view.html").write_text("<p>View</p>")
    program = shlex.join([sys.executable, "-P", mcp_app.__file__, str(html)])
    dump = Path(__file__).with_name("schema_0005_extensions.sql").read_text()
    dump = dump.replace("TALLY_PROGRAM", program.replace("'", "''"))
    with closing(sqlite3.connect(home / "gofer.db")) as old:
        old.executescript(dump.replace("OFFICE_URL", office_url))


@pytest.fixture
def office():
    fake = FakeOffice()
    fake.calls = {ENDED: {"status": "done", "output": "paid"}, OPEN: {"status": "waiting"}}
    return fake


@pytest.fixture
async def upgraded(model, office, tmp_path):
    async with served(office) as url:
        load(tmp_path, url)
        assistant = Assistant(tmp_path, model.url)
        assistant.clock.set(KILLED_AT)
        await (await assistant.start()).settled()
        yield assistant
        await assistant.stop()


async def approve(assistant, tool):
    [card] = [card for card in await assistant.cards() if card["tool"] == tool]
    await assistant.decides(card)


async def result_of(assistant, script_id):
    [script] = await assistant.rows("scripts", id=script_id)
    return script.result


async def test_a_view_still_shows_and_its_call_finishes(upgraded):
    view = await upgraded.get("/views/1")
    assert view["arguments"] == {"title": "Votes"}
    assert view["result"]["structuredContent"]["total"] == 0
    notes = await upgraded.said("note")
    await approve(upgraded, "tally.bump")
    ended = await upgraded.get("/views/1/calls/4497cc45abba")
    assert ended["output"]["structuredContent"] == {"total": 2}
    assert await upgraded.said("note") == notes

    await upgraded.http.delete("/chat/history")
    assert await upgraded.rows("views") == []


async def test_a_view_is_exported_until_it_is_forgotten(upgraded):
    async def exported():
        return ZipFile(io.BytesIO((await upgraded.http.get("/export")).content))

    assert b"Votes" in (await exported()).read("tables/views.jsonl")
    found = await upgraded.post("/memory/forget", words="Votes")
    await upgraded.post("/memory/forget", words="Votes", digest=found["digest"])
    assert "forgotten" in (await upgraded.http.get("/views/1")).json()["error"]
    assert b"Votes" not in (await exported()).read("tables/views.jsonl")


async def test_another_gofers_calls_keep_their_answers_and_finish(upgraded):
    assert (await upgraded.get("/remote/calls/done"))["output"] == {"total": 0, "declared": 1}
    assert (await upgraded.get("/remote/calls/declined"))["error"]["code"] == "declined"
    await approve(upgraded, "tally.show")
    same = {"path": "tally.show", "arguments": {"title": "waiting"}}
    again = await upgraded.http.put("/remote/calls/waiting", json=same)
    assert again.json()["output"] == {"total": 0, "declared": 1}
    assert len(await upgraded.messages("view")) == 1  # None is shown for another Gofer.


async def test_scripts_that_waited_for_another_gofer_finish(upgraded, office):
    assert (await result_of(upgraded, "served:owner:ended"))["output"] == "paid"
    assert await result_of(upgraded, "served:owner:open") is None
    office.calls[OPEN] = {"status": "done", "output": "paid too"}
    ended = await eventually(lambda: result_of(upgraded, "served:owner:open"))
    assert (ended["output"], len(office.calls)) == ("paid too", 2)


async def test_an_embedded_script_is_left_to_its_program(upgraded):
    await approve(upgraded, "triggers.list")
    assert await upgraded.rows("calls", tool="triggers.list") == []
    [approved] = await upgraded.rows("approvals", tool="triggers.list")
    assert approved.status == "approved"
    assert await upgraded.store.read(lambda tx: tx.count(tables.scripts, origin="embedded")) == 1


def moved_rows(db):
    migrations.migrate(db)
    with db.transaction(OWNER) as tx:
        moved = (tables.scripts, tables.views, tables.remote_waits, tables.calls)
        rows = {table.name: [vars(row) for row in tx.each(table)] for table in moved}
        jobs = f"SELECT inputs FROM {'dbos.' * tx.is_postgres}workflow_input"
        return rows | {"jobs": sorted(tx.connection.exec_driver_sql(jobs).scalars())}


def test_postgres_is_upgraded_as_sqlite_is(postgres, tmp_path):
    load(tmp_path)
    with (
        closing(Database(tmp_path / "gofer.db", system_clock)) as sqlite,
        closing(Database(postgres.create(), system_clock)) as other,
    ):
        with sqlite.engine.connect() as old, other.backend.migration_transaction() as new:
            settings = config.Config(attributes={"connection": new})
            settings.set_main_option("script_location", str(migrations.HERE))
            command.upgrade(settings, "0005")
            new.exec_driver_sql("CREATE SCHEMA dbos")
            for name in ("scripts", "log", "source_parts", "calls", "workflow_input"):
                table = sa.Table(name, sa.MetaData(), autoload_with=old)
                rows = old.execute(table.select()).mappings().all()
                if name == "workflow_input":
                    columns = (sa.Column(one, sa.Text) for one in ("workflow_uuid", "inputs"))
                    table = sa.Table(name, sa.MetaData(), *columns, schema="dbos")
                    table.create(new)
                new.execute(table.insert(), rows)
        expected = moved_rows(sqlite)
        assert moved_rows(other) == expected
    assert (len(expected["views"]), len(expected["remote_waits"])) == (1, 1)
    [write] = [call for call in expected["calls"] if call["tool"] == "files.write"]
    assert write["arguments"]["content"].endswith("… [9,000 characters]")
