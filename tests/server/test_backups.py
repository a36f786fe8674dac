import asyncio
import json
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
    assert await spawned.said() == ["First"]  # and what was under way is not done a second time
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
