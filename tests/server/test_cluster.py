"""Real processes on one real Postgres, each with a data folder of its own."""

import asyncio
import signal
import zipfile
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta

import pytest

from gofer.server.http.lifecycle import sole_server
from gofer.services.base.storage import OWNER
from tests import apis
from tests.fakes.model import Stream, after, ask, relay, say, script
from tests.harness import Assistant, Spawned, command, eventually
from tests.people import join

pytestmark = pytest.mark.slow
PAY = "await tools.bank.createPayment({ body: { to: [] } });"
WAITING_FOR_LOCK = """SELECT count(*) FROM pg_locks JOIN pg_database ON database = pg_database.oid
    WHERE locktype = 'advisory' AND NOT granted AND datname = current_database()"""


@pytest.fixture
async def start(postgres, model, tmp_path):
    url, homes = postgres.create(), (tmp_path / str(n) for n in range(9))

    async def node(*arguments, **settings):
        one = Spawned(next(homes), model.url, database_url=url, takeover_seconds=2, **settings)
        one.arguments, one.stderr = arguments, asyncio.subprocess.STDOUT
        stack.push_async_callback(one.stop)
        return await one.start()

    async with AsyncExitStack() as stack:
        yield node


async def test_servers_started_together_share_one_conversation(start, model):
    one, other = await asyncio.gather(start("serve", "--no-work"), start("serve"))
    long, gate = "é" * 5000, asyncio.Event()
    model.gofer(Stream([{"content": long}, gate, {"content": "!"}]))
    async with one.http.stream("GET", "/events") as events:
        await one.send("Hello")
        seen = ""
        async for piece in events.aiter_text():
            if (seen := seen + piece).count("é") == 5000:
                gate.set()  # The text therefore came while it was still being written.
            if f"{long}!" in seen:
                break

    model.otherwise = lambda request: say(" ".join(one.text for one in request.new()))
    for n in range(12):
        await (one, other)[n % 2].send(str(n))
    await one.settled()
    assert " ".join((await other.said())[1:]).split() == list(map(str, range(12)))

    soon = (datetime.now(UTC) + timedelta(seconds=3)).isoformat()
    code = f"await tools.triggers.create({{ payload: 'Once', startTime: '{soon}' }})"
    await one.post("/execute", code=code)
    # While the owner's lock is held, both processes find the reminder due and wait to fire it.
    with one.store.db.transaction(OWNER) as tx:
        await eventually(lambda: tx.connection.exec_driver_sql(WAITING_FOR_LOCK).scalar() >= 2)
    await one.store.write(lambda _: None)  # This gets the lock after both have had it.
    assert await other.said("reminder") == ["Once"]

    stranger = await command(
        one.settings | {"home": one.settings["home"] / "x", "token": "other"}, "worker"
    )
    assert "another token" in stranger.err


async def test_a_paused_workers_job_is_taken_over_and_it_repeats_nothing_on_waking(start, model):
    front, paused = await asyncio.gather(start("serve", "--no-work"), start("worker"))
    async with apis.bank() as bank:
        await front.post("/sources", kind="openapi", name="bank", location=bank.document)
        await front.post("/policies", action="allow", tool="bank.*")
        bank.together = held = asyncio.Barrier(2)
        model.delegates(f"{PAY} await tools.bank.getBalance(); {PAY} finalAnswer('Paid')")
        await front.send("Pay twice")
        await eventually(lambda: held.n_waiting)
        paused.process.send_signal(signal.SIGSTOP)
        try:
            bank.together = None
            await held.wait()
            other = await start("worker")
            await eventually(front.said)
        finally:
            paused.process.send_signal(signal.SIGCONT)
        await paused.prints("worker is running")
        assert (bank.paid, await front.said()) == ([1, 1], ["Paid"])

    await other.kill()
    model.gofer(say("Back at work"))
    assert await front.hears("Hello") == ["Back at work"]


async def test_sigterm_lets_a_job_finish_and_takes_no_more(start, model):
    front, worker = await asyncio.gather(
        start("serve", "--no-work"), start("worker", drain_seconds=20, log_level="info")
    )
    model.gofer(after(gate := asyncio.Event(), say("Finished")))
    await front.send("One")
    await eventually(lambda: model.requests)
    worker.process.terminate()
    await worker.prints("No more jobs are taken")
    await front.send("Two")
    gate.set()
    assert await worker.process.wait() == 0
    assert (await front.said(), len(await front.rows("inbox"))) == (["Finished"], 1)


@pytest.mark.sqlite
async def test_an_installation_moves_whole_and_its_backup_goes_either_way(
    assistant, model, bank, postgres, tmp_path
):
    await assistant.http.put("/sources/bank/sign-in", json={"type": "bearer", "secret": "s3cret"})
    model.delegates(f"{PAY} finalAnswer('Paid')")
    await assistant.hears("Pay the zoo\0keeper \uffff0")
    model.gofer(say("", ask("Slow", "Go.")))
    write = "await tools.files.write({ path: 'a', content: 'b', purpose: 'c' })"
    model.agent("Slow", script(write), after(asyncio.Event(), say("Lost")), say("Carried on"))
    await assistant.send("Take your time")
    await eventually(lambda: len(model.of("Slow")) == 2)
    before = await assistant.messages()
    url = {"database_url": postgres.create()}
    with sole_server(assistant.container):
        assert (
            "already running" in (await command(assistant.settings | url, "move-to-postgres")).err
        )
    await assistant.stop()
    assert "Moved" in (await command(assistant.settings | url, "move-to-postgres")).out

    model.gofer(relay, relay)
    await assistant.start(**url, home=tmp_path / "elsewhere")
    await assistant.settled()
    await assistant.decides((await assistant.cards())[0])
    assert [m["content"] for m in await assistant.messages()][: len(before)] == [
        m["content"] for m in before
    ]
    assert ((await assistant.said())[-2:], bank.paid) == (["Carried on", "Paid"], [1])
    assert len(await assistant.rows("file_changes")) == 1
    assert (await assistant.get("/sources"))["sources"][0]["sign_in"]
    assert "\0" in (await assistant.get("/memory/search", q="keepers"))["results"][0]["text"]

    said, file = await assistant.said(), tmp_path / "backup.zip"
    await assistant.command("backup", file)
    assert zipfile.ZipFile(file).namelist() == ["gofer.db", "secret.key"]
    assert "is running" in (await assistant.command("restore", file)).err
    await assistant.stop()
    for place in ("", postgres.create()):
        again = Assistant(tmp_path / f"restored{len(place)}", model.url, database_url=place)
        assert (await again.command("restore", file)).code == 0
        await again.start()
        try:
            assert await again.said() == said
            assert (await again.get("/sources"))["sources"][0]["sign_in"]
        finally:
            await again.stop()


@pytest.mark.settings(messages_per_minute=3, scripts_per_minute=1)
async def test_a_flood_gets_429_and_others_go_on(assistant, model):
    ana, model.otherwise = await join(assistant, "Ana"), say("OK")
    body = {"messages": [{"role": "user", "content": "Hi"}]}
    answers = [
        await ana.http.post("/chat/send", json=body, headers={"Idempotency-Key": key})
        for key in "abcda"
    ]
    assert [one.status_code for one in answers] == [202, 202, 202, 429, 202]
    assert "retry-after" in answers[3].headers
    scripts = [await ana.http.post("/plans", json={"tool": "files.list"}) for _ in range(2)]
    assert [one.status_code for one in scripts] == [202, 429]
    assert await assistant.hears("Hello") == ["OK"]
    assistant.clock.advance(seconds=61)
    assert await ana.hears("Again") == ["OK"]


@pytest.mark.parametrize(
    ("url", "says"),
    [
        ("", "need Postgres"),
        ("mysql://a:s3cret@b/c", "not a Postgres"),
        ("absent", "does not exist"),
    ],
)
async def test_a_worker_without_its_database_says_why(postgres, tmp_path, url, says):
    url = postgres.create().replace("@", ":s3cret@") + url if url == "absent" else url
    ran = await command({"home": tmp_path / "home", "database_url": url}, "worker")
    assert (ran.code, says in ran.err, "s3cret" in ran.err) == (1, True, False)


async def test_a_server_that_started_later_can_stop_a_workers_hanging_turn(start, model):
    worker = await start("serve")
    model.gofer(after(asyncio.Event(), say("Never")), say("Second"))
    await worker.send("One")
    await eventually(lambda: model.requests)
    front = await start("serve", "--no-work")
    async with asyncio.timeout(20), front.http.stream("GET", "/events") as events:
        async for line in events.aiter_lines():
            if line == "event: typing":  # This event makes a page offer Stop.
                break
    await front.send("Two")
    await front.post("/chat/stop")
    assert await eventually(lambda: front.said("reply")) == ["Second"]
