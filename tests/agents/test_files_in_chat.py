import asyncio
import io
import zipfile

import pytest
from PIL import Image

from tests.databases import stored_bytes
from tests.fakes.model import after, ask, refuse, relay, say, script
from tests.harness import eventually
from tests.mail import mail


async def upload(assistant, name, data):
    return (await assistant.http.post("/files", params={"name": name}, content=data)).json()["id"]


async def sends(assistant, text, *ids):
    await assistant.post(
        "/chat/send", messages=[{"role": "user", "content": text}], attachments=ids
    )
    await assistant.settled()


def png():
    Image.new("RGB", (3000, 20), "red").save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def pictures(request):
    parts = [p for m in request["messages"] if isinstance(m["content"], list) for p in m["content"]]
    return [part for part in parts if part["type"] == "image_url"]


async def test_a_file_goes_to_the_agent_and_its_work_comes_back_inert(assistant, model):
    model.delegates("""const text = await tools.files.read({ path: "attached/n.txt" })
        await tools.files.write({ path: "é.html", content: `<script>${text}`, purpose: "A page" })
        await tools.files.share({ path: "é.html" })
        finalAnswer("Done")""")
    await sends(assistant, "", await upload(assistant, "C:\\..\\n.txt", "Zoë".encode("utf-16")))
    assert "n.txt (id " in model.requests[0].text
    [shared] = await assistant.messages("file")
    got = await assistant.http.get(f"/files/{shared['files'][0]['id']}")
    assert (got.text, got.headers["content-type"]) == ("<script>Zoë", "application/octet-stream")
    assert got.headers["content-disposition"] == "attachment; filename*=UTF-8''%C3%A9.html"
    assert "sandbox" in got.headers["content-security-policy"]
    exported = zipfile.ZipFile(io.BytesIO((await assistant.http.get("/export")).content))
    assert exported.read("workspaces/1/é.html") == got.content


@pytest.mark.settings(vision_model="seer")
async def test_a_picture_goes_to_a_model_that_sees_or_its_absence_is_said(assistant, model):
    model.gofer(say("Red."), say("Hello."), refuse(404, "No image input"), say("I can't see."))
    await sends(assistant, "What is this?", await upload(assistant, "a.png", png()))
    await sends(assistant, "Hi")
    await sends(assistant, "And this?", await upload(assistant, "b.png", png()))
    seen = [(request["model"] == "seer", len(pictures(request))) for request in model.requests]
    assert seen == [(True, 1), (False, 0), (True, 1), (False, 0)]
    assert "cannot be shown" in model.requests[-1].text


async def test_a_file_too_large_or_unknown_is_refused(assistant):
    big = await assistant.http.post("/files", params={"name": "a"}, content=bytes(20_000_001))
    body = {"messages": [{"role": "user", "content": "Hi"}], "attachments": ["nope"]}
    unknown = await assistant.http.post("/chat/send", json=body)
    assert (big.status_code, unknown.status_code, await assistant.messages()) == (413, 404, [])


async def test_forgetting_takes_files_with_it(assistant, model):
    model.delegates("finalAnswer('Kept')")
    await sends(assistant, "Keep it", await upload(assistant, "a.txt", b"The code is quokka77."))
    found = await assistant.post("/memory/forget", words="quokka77")
    assert [record["about"] for record in found["records"]] == ["attached/a.txt", "a.txt"]
    await assistant.post("/memory/forget", words="quokka77", digest=found["digest"])
    assert b"quokka77" not in stored_bytes(assistant.store)


async def test_a_mails_attachment_goes_through_a_workspace_into_a_draft(assistant, mailbox):
    await mailbox.deliver(mail("Scan", files=[("scan.png", "image/png", png())]))
    await assistant.run("""const { messages: [{ id }] } = await tools.mail.search({ query: "Scan" })
        const { path } = await tools.mail.saveAttachment({ id, name: "scan.png" })
        const draft = await tools.mail.reply({ id, body: "Here" })
        await tools.mail.updateDraft({ draftId: draft.id, attachments: [{ path }] })""")
    [card] = await assistant.cards()
    assert card["arguments"]["attachments"] == [
        {"name": "scan.png", "type": "image/png", "size": len(png())}
    ]


@pytest.mark.slow
async def test_an_agent_that_resumes_is_told_what_its_files_are_for(spawned, model):
    begin = (
        "await tools.files.write({ path: 'r', content: '', purpose: 'Q1 so far', finished: false })"
    )
    model.gofer(say("", ask("Helper", "Report.")), relay)
    model.agent("Helper", script(begin), after(asyncio.Event(), say("Lost")), say("Finished"))
    await spawned.send("Report")
    await eventually(lambda: len(model.of("Helper")) == 2)
    await spawned.kill()
    await spawned.start()
    await eventually(spawned.said)
    assert (
        '<file path="r" bytes="0" finished="false">Q1 so far</file>' in model.of("Helper")[2].text
    )
    [change] = await spawned.rows("file_changes")
    assert change.run_id == 1
