import asyncio
import json
from datetime import timedelta
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest

from tests.fakes.model import KEY, after, say
from tests.harness import Assistant, command, eventually

pytestmark = pytest.mark.slow


@pytest.mark.sqlite
async def test_backup_and_restore_work_while_the_server_runs(spawned, model, tmp_path):
    gate = asyncio.Event()
    model.gofer(say("First"), after(gate, say("Second")), say("Third"))
    await spawned.hears("One")
    await spawned.send("Two")
    await eventually(lambda: len(model.requests) == 2)
    assert (await spawned.command("backup", "b.zip")).code == 0
    gate.set()
    await spawned.settled()

    (tmp_path / "bad.zip").write_bytes((tmp_path / "b.zip").read_bytes()[:-100])
    assert "not a whole Gofer backup" in (await spawned.command("restore", "bad.zip")).err
    spawned.store.db.close()
    assert (await spawned.command("restore", "b.zip")).code == 0
    await spawned.process.stdout.readuntil(b"Sign in:")
    assert await spawned.said() == ["First"]  # What was under way is not done a second time.
    await spawned.send("Three")

    async def answered():
        return await spawned.said() == ["First", "Third"]

    await eventually(answered)
    assert len(list(tmp_path.glob("gofer-before-restore-*.zip"))) == 1


@pytest.mark.settings(model_api_key=None)
async def test_a_backup_opens_in_a_new_folder_with_its_secrets(assistant, model, tmp_path):
    await assistant.http.put("/model/key", json={"key": KEY})
    await assistant.command("backup", "b.zip")
    await assistant.stop()
    assert (await command({"home": tmp_path / "new"}, "restore", "b.zip")).code == 0
    moved = await Assistant(tmp_path / "new", model.url, model_api_key=None).start()
    try:
        model.gofer(say("Hello"))
        assert await moved.hears("Hi") == ["Hello"]
    finally:
        await moved.stop()


async def restored(assistant, **settings):
    await assistant.stop()
    assert (await command(assistant.settings | settings, "restore", "b.zip")).code == 0
    await assistant.start(**settings)


@pytest.mark.parametrize("provider", ["imap"])
@pytest.mark.parametrize("is_filed", [True, False])
async def test_mail_sent_after_a_backup_does_not_go_again(assistant, mailbox, is_filed):
    await assistant.restart(retry_seconds=600)
    await assistant.run(
        "await tools.mail.createDraft({ to: 'a@x.example', subject: 'S', body: 'B' })"
    )
    [card] = await assistant.cards()
    await assistant.command("backup", "b.zip")

    async def on_send(stage):
        mailbox.is_away = stage == "after" and not is_filed

    mailbox.on_send = on_send
    await assistant.decides(card)
    mailbox.is_away = False
    await restored(assistant)

    assert await assistant.cards() == []
    assert (await assistant.click(card)).status_code == 409
    now = await assistant.get(f"/approvals/{card['id']}")
    assert now["status"] == ("unknown" if is_filed else "sent")
    assert ((await assistant.decides(now))["status"], len(mailbox.sent)) == ("sent", 1)
    await assistant.at(assistant.clock() + timedelta(minutes=11))
    assert (len(await mailbox.folder("Sent")), await mailbox.drafts()) == (1, [])


async def test_a_draft_that_only_waited_can_still_be_sent_after_a_restore(assistant, mailbox):
    await assistant.run(
        "await tools.mail.createDraft({ to: 'a@x.example', subject: 'S', body: 'B' })"
    )
    await assistant.command("backup", "b.zip")
    await restored(assistant)
    [card] = (await assistant.get("/approvals", doubted=True))["approvals"]
    assert (card["status"], "may have been sent" in card["problem"]) == ("unknown", True)
    assert ((await assistant.decides(card))["status"], len(mailbox.sent)) == ("sent", 1)


async def test_a_call_approved_after_a_backup_is_not_offered_again(assistant, bank):
    await assistant.post("/execute", code="await tools.bank.createPayment({ body: { to: [] } })")
    [card] = await assistant.cards()
    await assistant.command("backup", "b.zip")
    await assistant.decides(card)
    await restored(assistant)
    assert (await assistant.click(card)).status_code == 409
    assert "may have been approved" in (await assistant.get(f"/approvals/{card['id']}"))["problem"]
    assert len(bank.paid) == 1


async def test_what_fired_after_a_backup_does_not_fire_again(assistant):
    for name, day, rule in [("Once", 1, None), ("Daily", 1, "FREQ=DAILY"), ("Later", 3, None)]:
        given = {"payload": name, "startTime": f"2099-01-0{day}T09:00", "recurrenceRule": rule}
        await assistant.tool("triggers.create", **given)
    await assistant.command("backup", "b.zip")
    await assistant.at("2099-01-02T12:00Z")
    await restored(assistant)
    await assistant.at("2099-01-02T13:00Z")
    assert await assistant.said("reminder") == []
    await assistant.at("2099-01-03T12:00Z")
    assert sorted(await assistant.said("reminder")) == ["Daily", "Later"]


@pytest.mark.sqlite
async def test_a_backup_replaces_a_damaged_database(assistant, model):
    model.gofer(say("Hello"))
    await assistant.hears("Hi")
    await assistant.command("backup", "b.zip")
    await assistant.stop()
    (assistant.settings["home"] / "gofer.db").write_bytes(b"damaged" * 1000)
    await restored(assistant)
    assert await assistant.said() == ["Hello"]


async def test_an_export_is_in_open_formats(assistant, model):
    model.delegates("""await tools.triggers.create({ payload: "Färn", startTime: "2099-01-01" })
        finalAnswer("Set")""")
    await assistant.hears("Remind <me>")
    archive = ZipFile(BytesIO((await assistant.http.get("/export")).content))
    assert ElementTree.fromstring(archive.read("conversation.xml"))[0].text == "Remind <me>"
    assert ElementTree.fromstring(archive.read("agents/1-Helper.xml"))[-1].text == "Set"
    assert json.loads(archive.read("tables/triggers.jsonl"))["payload"] == "Färn"
    assert "SUMMARY:Färn" in archive.read("triggers.ics").decode()
    assert "tables/secrets.jsonl" not in archive.namelist()
