"""Notes that the last release stored still undo their own change, and no other."""

from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command, config

from gofer.services.base.clock import system_clock
from gofer.services.base.storage import Database, migrations
from tests.harness import Assistant

NOTES = [
    ("Saved the tool n, version 1.", "customTools.remove", {"name": "n"}),
    ("Saved the tool n, version 2.", "customTools.rollBack", {"name": "n", "version": 1}),
    ("Removed the tool n.", "customTools.rollBack", {"name": "n", "version": 2}),
]
DETAILS = {"description": "Count.", "input": {"type": "object"}, "output": {}, "call_id": ""}


def store_as_released(db):
    with db.backend.migration_transaction() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(migrations.HERE))
        command.upgrade(settings, "0005")

        def insert(name, /, **values):
            table = sa.Table(name, sa.MetaData(), autoload_with=connection)
            connection.execute(
                table.insert().values(owner="owner", created_at=db.clock(), **values)
            )

        for number, (text, tool, arguments) in enumerate(NOTES, 1):
            insert("log", id=number, tag="note", text=text, attributes={})
            insert("undos", id=number, tool=tool, arguments=arguments, used=False)
        for version in (1, 2):
            saved = dict(name="n", version=version, is_current=False, source="", details=DETAILS)
            insert("custom_tools", **saved)


@pytest.mark.sqlite
async def test_a_saved_tools_old_notes_undo_in_order(model, tmp_path):
    with closing(Database(tmp_path / "gofer.db", system_clock)) as db:
        store_as_released(db)
    assistant = await Assistant(tmp_path, model.url).start()
    try:
        for note, status, versions in [(2, 409, []), (3, 200, [2]), (1, 409, [2]), (2, 200, [1])]:
            assert (await assistant.http.post(f"/undo/{note}")).status_code == status
            assert [one["version"] for one in await assistant.tool("customTools.list")] == versions
    finally:
        await assistant.stop()
