"""An upgrade, with a run in flight and a card waiting, finishes both."""

import asyncio
import sqlite3
from contextlib import AsyncExitStack, closing
from pathlib import Path

import pytest

from gofer.services.core.scripts import large_values
from tests import apis
from tests.fakes.model import relay, script
from tests.harness import Assistant, Spawned, eventually
from tests.mail import ME, connect, fake_composio, text_of

pytestmark = pytest.mark.slow

# What the mailbox held when schema_0001.sql was made.
KILLED_AT = "2026-12-25T15:24:07+00:00"
DRAFT_ID = "r-17298757148003372"
DRAFT = b"""X-Gofer-Id: 4d7a1f41025048b0
Date: Fri, 25 Dec 2026 15:24:03 +0000
From: me@example.com
To: ana@example.com
Subject: Late
Content-Type: text/plain; charset="utf-8"
Content-Transfer-Encoding: 7bit
MIME-Version: 1.0

Ten minutes.
""".replace(b"\n", b"\r\n")


async def test_the_first_versions_unfinished_work_is_finished(model, tmp_path):
    with closing(sqlite3.connect(tmp_path / "gofer.db")) as old:
        old.executescript(Path(__file__).with_name("schema_0001.sql").read_text())
    model.gofer(relay)  # The agent makes no call, since its script is on record.
    async with fake_composio() as composio, AsyncExitStack() as stack:
        composio.accounts["ca_2"] = {
            "status": "ACTIVE",
            "address": ME,
            "config": composio.add_auth_config("gmail"),
            "user_id": "gofer-5743120556c0",
        }
        composio.gmail().store_draft(DRAFT_ID, DRAFT, None)
        assistant = Assistant(tmp_path, model.url, **composio.settings)
        assistant.clock.set(KILLED_AT)  # Otherwise the card would have expired.
        stack.push_async_callback(assistant.stop)
        await assistant.start()
        await assistant.settled()

        assert await assistant.said() == ["Drafted.", "On it.", "Both set."]
        assert sorted(one["payload"] for one in await assistant.triggers()) == ["First", "Second"]
        assert composio.gmail().sent == []
        [card] = await assistant.cards()
        assert (await assistant.decides(card))["status"] == "sent"
        assert [text_of(mail.message) for mail in composio.gmail().sent] == ["Ten minutes."]


@pytest.fixture
async def upgraded(model, tmp_path):
    with closing(sqlite3.connect(tmp_path / "gofer.db")) as old:
        old.executescript(Path(__file__).with_name("schema_0005.sql").read_text())
    model.agent("Busy", lambda request: script(f"finalAnswer({request.results!r}[0])"))
    model.otherwise = relay
    assistant = Assistant(tmp_path, model.url)
    assistant.clock.set("2026-12-29T07:04:00Z")
    await (await assistant.start()).settled()
    yield assistant
    await assistant.stop()


async def test_the_released_versions_job_and_card_are_finished(upgraded):
    assert (await upgraded.said())[-1] == "Returned: first step"
    assert len(await upgraded.rows("file_changes")) == 1
    [card] = await upgraded.cards()
    assert [field["value"] for field in card["fields"]] == ["Ferns", "2099-01-01"]
    await upgraded.decides(card)
    assert [one["payload"] for one in await upgraded.triggers()] == ["Ferns"]
    assert (await upgraded.said())[-1] == "Set"

    await upgraded.store.write(large_values.sweep)
    large = {"id": "large", "language": "typescript", "code": "return 'x'.repeat(60000)"}
    assert (await upgraded.post("/execute", **large))["output"] == "x" * 60_000


async def test_the_released_versions_policies_hold_or_ask(upgraded):
    async def answer(path, **arguments):
        return (await upgraded.post("/policies/explain", path=path, arguments=arguments))["action"]

    assert await answer("web.fetch", url="https://chosen.example/a") == "allow"
    assert await answer("web.fetch", url="http://127.0.0.1:9/b") == "ask"
    assert await answer("bank.createPayment", body={"to": [], "amount": 9000}) == "ask"
    [broken] = [p for p in (await upgraded.get("/policies"))["policies"] if p["action"] == "block"]
    await upgraded.http.delete(f"/policies/{broken['id']}")
    assert await answer("bank.createPayment", body={"to": [], "amount": 9000}) == "allow"
    async with apis.bank() as api:
        await upgraded.post("/sources", kind="openapi", name="shop", location=api.document)
    assert await answer("shop.createPayment", body={"to": []}) == "ask"
    assert (await upgraded.get("/spending"))["caps"] == {"daily": 5, "monthly": 50}


async def test_a_rolling_restart_finishes_a_run_and_a_waiting_card(postgres, model, tmp_path):
    async with fake_composio() as composio, apis.bank() as bank, AsyncExitStack() as stack:
        settings = {"database_url": postgres.create(), "takeover_seconds": 2, **composio.settings}
        server, worker = (Spawned(tmp_path / name, model.url, **settings) for name in "ab")
        worker.arguments = ("worker",)
        for node in (server, worker):
            stack.push_async_callback(node.stop)
        await asyncio.gather(server.start(), worker.start())
        await connect(server, composio)
        await server.post("/sources", kind="openapi", name="bank", location=bank.document)
        await server.post("/policies", action="allow", tool="bank.*")

        model.delegates("""await tools.mail.createDraft(
            { to: ["ana@example.com"], subject: "Late", body: "Ten minutes." })
            finalAnswer("Drafted.")""")
        await server.hears("Tell Ana")
        [card] = await server.cards()
        bank.together = asyncio.Event()
        pay = "await tools.bank.createPayment({ body: { to: [] } });"
        model.delegates(f"{pay} await tools.bank.getBalance(); {pay} finalAnswer('Paid.')")
        await server.send("Pay twice")
        await eventually(lambda: server.rows("calls", tool="bank.getBalance"))

        for node in (server, worker):
            await node.restart()  # It gets SIGTERM, and the run outlasts its drain.
        bank.together.set()
        await server.settled()
        assert (await server.said(), bank.paid) == (["Drafted.", "Paid."], [1, 1])
        assert (await server.decides(card))["status"] == "sent"
        assert len(composio.gmail().sent) == 1
