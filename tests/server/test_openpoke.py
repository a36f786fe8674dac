import sqlite3
from contextlib import closing

import pytest

from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log
from gofer.services.base.storage import Tx, tables
from gofer.services.features.forget import erasure
from gofer.services.features.memory import summaries
from gofer.services.features.openpoke.folder import CONVERSATION, MEMORY, ROSTER
from gofer.services.features.openpoke.importer import import_folder

FILES = {
    "timezone.txt": "Europe/London",
    CONVERSATION: '<user_message timestamp="2026-10-25 01:50:00">Brûlée &amp;amp; &lt;b\\n\u2028.'
    "</user_message>\ntorn <\n<wait>Nothing to say</wait>\n"
    '<poke_reply timestamp="2026-10-25 01:10:00">On it.</poke_reply>\n',
    MEMORY: '<summary_info>{"last_index": 1}</summary_info>\n'
    "<conversation_summary>Likes cake.</conversation_summary>\n<poke_reply>On it.</poke_reply>\n",
    ROSTER: '["Q&A", "q a"]',
    "execution_agents/q-a.log": "<agent_request>Ask</agent_request>\n",
    "execution_agents/lost-one.log": "<agent_response>Done</agent_response>\n",
    "execution_agents/task-email-search.log": "<agent_action>Search</agent_action>\n",
}
START = "2026-01-05T09:00:00Z"
TRIGGERS = [
    (1, "Daily", START, "DTSTART:20260105T090000Z\nRRULE:FREQ=DAILY", "active", None),
    (2, "Overdue", START, None, "active", None),
    (3, "Failed", None, None, "active", "boom"),
    (4, "Fired", None, None, "completed", None),
    (5, "Broken", START, "RRULE:FREQ=OFTEN", "active", None),
]


@pytest.fixture
def source(tmp_path):
    """Its triggers are only in the -wal file."""
    folder = tmp_path / "openpoke/server/data"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with closing(sqlite3.connect(folder / "triggers.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode=WAL")
        db.execute(
            "CREATE TABLE triggers (id, payload, next_trigger, recurrence_rule, status, last_error,"
            " agent_name, start_time, timezone)"
        )
        insert = "INSERT INTO triggers VALUES (?, ?, ?, ?, ?, ?, 'Q&A', ?, 'Europe/London')"
        db.executemany(insert, [(*row, START) for row in TRIGGERS])
        yield folder


async def test_everything_comes_over_beside_a_server_and_nothing_fires(assistant, source):
    ran = await assistant.command("import", "openpoke", source.parents[1], "--json")
    assert [ran.json[name] for name in ("conversation", "agents", "triggers")] == [3, 3, 4]
    line, rule = ran.json["problems"]
    assert "line 2" in line
    assert "Broken" in rule
    await assistant.settled()
    assert [(m["content"], m["timestamp"]) for m in await assistant.messages()] == [
        ("Brûlée &amp; <b\n\u2028.", "2026-10-25T00:50:00+00:00"),
        ("On it.", "2026-10-25T01:10:00+00:00"),
    ]
    assert (await assistant.get("/memory/search", q="brûlée"))["results"]
    assert (await assistant.get("/meta/timezone"))["timezone"] == "Europe/London"
    [summary], [wait] = await assistant.rows("summaries"), await assistant.rows("log", tag="wait")
    assert (summary.text, summary.through) == ("Likes cake.", wait.id)


async def test_triggers_keep_their_hour_and_have_no_backlog(container, clock, source):
    clock.set("2027-07-01T12:00Z")
    await import_folder(container.store, source)
    rows = {row.payload: row for row in await container.store.read(Tx.all, tables.triggers)}
    assert rows["Daily"].next_trigger.isoformat() == "2027-07-02T08:00:00+00:00"
    statuses = [rows[name].status for name in ("Overdue", "Failed", "Fired")]
    assert statuses == ["paused", "paused", "completed"]


async def test_a_repeat_takes_only_what_is_new_and_revives_nothing(container, source):
    dry, real = [
        await import_folder(container.store, source, dry_run=each) for each in (True, False)
    ]
    assert vars(dry) == vars(real) | {"dry_run": True}
    await container.store.write(Tx.delete, tables.triggers, payload="Daily")
    await container.store.write(erasure.clear_chat)
    (source / CONVERSATION).write_text(FILES[CONVERSATION] + "<wait>Nothing to say</wait>\n")
    again = await import_folder(container.store, source)
    assert (again.conversation, again.agent_entries, again.triggers, again.summary) == (1, 0, 0, 0)


async def test_gofers_own_summary_stands(container, source):
    own = await container.store.write(log.append, None, "user_message", "Hello")
    await container.store.write(summaries.replace, summaries.Summary(None), "Mine", own.id)
    await import_folder(container.store, source)
    assert await container.store.read(summaries.of, None) == summaries.Summary(None, "Mine", own.id)
    assert await container.store.read(Tx.first, tables.log, text="Likes cake.")


async def test_another_folder_is_refused(container, tmp_path):
    with pytest.raises(GoferError, match="is not OpenPoke's"):
        await import_folder(container.store, tmp_path)


async def test_routes_keep_openpokes_shapes(assistant):
    assert "/api/v1/chat/send" in (await assistant.get("/meta"))["endpoints"]
    assert (await assistant.http.get("/nowhere")).json()["detail"]
    wrong = await assistant.http.post("/chat/send", json={"messages": 1})
    assert wrong.json()["detail"][0]["loc"] == ["body", "messages"]
    for name in ("", "Mars/Olympus"):
        refused = await assistant.http.post("/meta/timezone", json={"timezone": name})
        assert (refused.status_code, refused.json()["ok"]) == (400, False)
