import asyncio
from datetime import UTC
from xml.etree import ElementTree

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st

from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log, xml
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.migrations import migrate
from gofer.services.core.chat import roster


def test_the_migrations_build_the_declared_schema(container):
    def ours(name, kind, parents):
        return kind != "table" or name in tables.metadata.tables

    with container.db.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": ours})
        assert compare_metadata(context, tables.metadata) == []


def test_a_newer_gofers_data_is_refused(container):
    with container.db.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(GoferError, match="newer Gofer"):
        migrate(container.db)


async def test_one_owner_reaches_none_of_anothers_rows(container):
    await container.store.write(roster.hire, "Mine")
    other = container.db.of("other")
    assert await other.read(Tx.all, tables.agents) == []
    assert await other.write(lambda tx: tx.delete(tables.agents)) == 0


@given(st.text(st.characters(exclude_categories=())) | st.sampled_from(["]]>", "&amp;", "\r\n"]))
def test_any_text_round_trips_through_xml(text):
    element = ElementTree.fromstring(xml.element("a", text, {"b": text}))
    rest = "".join(chr(int(child.get("code"))) + (child.tail or "") for child in element)
    assert (element.text or "") + rest == text


async def test_parallel_writers_lose_nothing(container):
    agent = await container.store.write(roster.hire, "Busy")

    def append_many(writer):
        for n in range(100):
            with container.db.transaction(container.store.owner) as tx:
                log.append(tx, agent.id, "agent_action", f"{writer} {n}")

    await asyncio.gather(*(asyncio.to_thread(append_many, writer) for writer in range(6)))
    document = await container.store.read(lambda tx: "\n".join(log.document(tx, agent)))
    texts = [element.text for element in ElementTree.fromstring(document)]
    assert len(set(texts)) == len(texts) == 600
    assert [text for text in texts if text.startswith("3 ")] == [f"3 {n}" for n in range(100)]


async def test_one_huge_entry_does_not_crowd_out_the_rest(container):
    for text in ("early", "x" * 100_000, "late"):
        await container.store.write(log.append, None, "reply", text)
    rows = await container.store.read(log.latest, None, 10)
    shown = "".join(log.fit_for_prompt(rows, UTC, 4000).values())
    assert len(shown) <= 4000
    assert all(part in shown for part in ("early", "[cut:", "late"))
