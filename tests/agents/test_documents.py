"""Documents and photos through the tools: from mail and the chat, and back out."""

import asyncio
import email
import email.policy
from base64 import b64encode
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from gofer.services.base.documents.document import Scan
from gofer.services.base.model import caps
from gofer.services.features.files.vision import Vision
from tests.fakes.model import BACKGROUND, after, refuse, say
from tests.harness import eventually
from tests.mail import mail
from tests.services.documents import samples
from tests.services.documents.samples import docx, paragraph, pdf, picture, scanned, text_of

BOOK = samples.xlsx(lambda _, sheet: sheet.write_column("A1", ["Sum", 12.5]))
FOUND = 'const { messages: [{ id }] } = await tools.mail.search({ query: "Offer" });'


def put(path, data):
    given = f"content: '{b64encode(data).decode()}', encoding: 'base64', purpose: 'p'"
    return f"await tools.files.write({{ path: '{path}', {given} }});"


def read(path, more=""):
    return f"await tools.files.read({{ path: '{path}', {more} }}).catch((e) => e.message)"


async def first_attachment(assistant):
    [card] = await assistant.cards()
    path = f"/approvals/{card['id']}/attachments/0"
    return (await assistant.http.get(path, params={"digest": card["digest"]})).raise_for_status()


async def test_attachments_are_read_at_any_depth_and_a_bad_one_stops_no_other(assistant, mailbox):
    inner = mail("Prices", "See the sheet.", files=[("p.xlsx", "application/zip", BOOK)])
    unknown = "application/octet-stream"
    files = [("a.docx", unknown, docx(paragraph("Hello"))), ("b.docx", unknown, BOOK[:99])]
    await mailbox.deliver(mail("Offer", files=[*files, ("fwd.eml", unknown, inner)]))
    letter, damaged, forwarded, sheet = await assistant.run(
        f"""{FOUND} return Promise.all(["a.docx", "b.docx", "fwd.eml", "fwd.eml/p.xlsx"].map(
            (name) => tools.mail.readAttachment({{ id, name }}).then((r) => r.text, String)))"""
    )
    assert (letter, sheet) == ("Hello", "## Sheet: First\nSum\n12.5")
    assert "b.docx cannot be read: it is damaged" in damaged
    assert all(
        part in forwarded for part in ("Subject: Prices", "See the sheet.", "fwd.eml/p.xlsx")
    )


async def test_a_mail_is_saved_byte_for_byte_and_can_be_read_shared_and_attached(
    assistant, mailbox
):
    raw = mail("Offer: 1/2", "Grüße", files=[("p.xlsx", "application/zip", BOOK)])
    await mailbox.deliver(raw := raw.replace(b"\n", b"\r\n"))
    text, rows = await assistant.run(
        f"""{FOUND} const {{ path }} = await tools.mail.save({{ id }})
        await tools.files.share({{ path }})
        const draft = await tools.mail.reply({{ id, body: "Here" }})
        await tools.mail.updateDraft({{ draftId: draft.id, attachments: [{{ path }}] }})
        const table = await tools.files.readTable({{ path: path + "/p.xlsx" }})
        return [await tools.files.read({{ path }}), table.rows]"""
    )
    assert "Grüße" in text and rows == [{"Sum": "12.5"}]
    [file] = (await assistant.messages("file"))[0]["files"]
    assert file["name"].startswith("Offer 1 2 ")
    assert (await assistant.http.get(f"/files/{file['id']}")).content == raw
    attached = await first_attachment(assistant)
    inner = email.message_from_bytes(attached.content, policy=email.policy.default)
    assert (inner["Subject"], inner.get_body().get_content().strip()) == ("Offer: 1/2", "Grüße")


async def test_written_files_are_shared_as_they_should_open_and_can_be_forgotten(assistant):
    await assistant.run("""const f = tools.files, purpose = "p"
        const sheets = [{ rows: [{ Who: "=quokka77", Sum: 3 }, { Sum: -1.5, Paid: true }] }]
        await f.writeTable({ path: "a.xlsx", sheets, purpose })
        await f.writeTable({ path: "b.csv", sheets, purpose })
        await f.write({ path: "c.CSV", content: "=1+1,-2", purpose })
        await f.writeDocument({ path: "d.docx", markdown: "# Dear quokka77", purpose })
        for (const { path } of await f.list()) await f.share({ path })""")
    ids = [message["files"][0]["id"] for message in await assistant.messages("file")]
    book, table, written, letter = [(await assistant.http.get(f"/files/{n}")).content for n in ids]
    assert text_of(book) == "## Sheet: Sheet\nWho | Sum | Paid\n=quokka77 | 3\n| -1.5 | TRUE"
    assert table == "\ufeffWho,Sum,Paid\r\n'=quokka77,3,\r\n,-1.5,TRUE\r\n".encode()
    assert (written, text_of(letter)) == (b"'=1+1,-2", "# Dear quokka77")
    found = await assistant.post("/memory/forget", words="quokka77")
    assert {"a.xlsx", "b.csv", "d.docx"} <= {record["about"] for record in found["records"]}


@pytest.mark.parametrize("wish", ["write an Excel file", "write a Word file", "save a mail"])
async def test_the_tools_that_are_not_in_the_prompt_are_found(assistant, wish):
    hits = await assistant.run(
        f"return JSON.stringify(await tools.search({{ query: '{wish}', limit: 3 }}))"
    )
    wanted = {"Excel": "files.writeTable", "Word": "files.writeDocument", "mail": 'mail.save"'}
    assert next(path for word, path in wanted.items() if word in wish) in hits


async def test_a_csv_file_that_is_attached_as_text_holds_no_formula(assistant, mailbox):
    await assistant.run("""await tools.mail.createDraft({ to: ["ana@example.com"], subject: "s",
        body: "b", attachments: [{ name: "a.csv", type: "text/csv", text: "=1+1,-2" }] })""")
    attached = await first_attachment(assistant)
    assert attached.text.strip() == "'=1+1,-2"


@pytest.mark.settings(vision_model="seer")
async def test_an_agent_has_a_mails_photo_read_and_pays_for_it(assistant, model, mailbox):
    await mailbox.deliver(mail("Offer", files=[("r.jpg", "image/jpeg", picture(kind="JPEG"))]))
    code = "finalAnswer((await tools.mail.readAttachment({ id, name: 'r.jpg' })).text)"
    model.delegates(FOUND + code)
    model.agent(BACKGROUND, say("Total 84.20"))
    assert await assistant.hears("What did it cost?") == [
        "[Page 1, as a vision model read it:]\nTotal 84.20"
    ]
    [request] = model.of(BACKGROUND)
    assert request["model"] == "seer" and "data:image/jpeg;base64," in request.text
    [paid] = [row for row in await assistant.rows("model_calls") if row.model == "seer"]
    assert (paid.run_id, paid.cost) == (1, 0.001)


async def test_a_long_scan_is_read_in_turns_and_a_photo_can_be_asked_about(assistant, model):
    model.agent(BACKGROUND, *[say("Words")] * 10, say("Red."))
    first = await assistant.run(f"{put('a.pdf', scanned(10))} return {read('a.pdf')}")
    assert first.count("Words") == 8 and "not read: 9, 10. To read on, give `page: 9`." in first
    assert (await assistant.run(f"return {read('a.pdf', 'page: 9')}")).count("Words") == 2
    ask = "return tools.files.look({ path: 'a.png', question: 'Which colour?' })"
    assert await assistant.run(put("a.png", picture()) + ask) == "Red."
    assert "Which colour?" in model.requests[-1].text


@pytest.mark.parametrize("answer", [refuse(404, "No image input"), say("NO_PICTURE")])
async def test_a_model_that_cannot_see_says_so_and_the_typed_pages_are_kept(
    assistant, model, answer
):
    model.agent(BACKGROUND, answer, answer)
    files = put("a.png", picture()) + put("b.pdf", pdf("Cover letter", scan=scanned(1)))
    photo, mixed = await assistant.run(f"{files} return [{read('a.png')}, {read('b.pdf')}]")
    assert "a.png is a photo or a scan, and was not read. The model cannot see pictures." in photo
    assert mixed.startswith("Cover letter") and "not read: 2. The model cannot see" in mixed


async def test_no_picture_is_read_past_a_spending_cap(assistant, model):
    await assistant.store.write(caps.choose, {"daily": 0.0001})
    model.agent(BACKGROUND, say("Words"))
    code = f"{put('a.png', picture())} return [{read('a.png')}, {read('a.png')}]"
    first, second = await assistant.run(code)
    assert "Words" in first and "daily cap" in second


@pytest.mark.slow
async def test_a_crash_in_the_middle_of_a_scan_pays_only_for_the_unfinished_page(spawned, model):
    files = put("a.png", picture()) + put("b.pdf", scanned(2))
    model.delegates(f"{files} finalAnswer([{read('a.png')}, {read('b.pdf')}].join())")
    model.agent(
        BACKGROUND, say("Photo"), say("Early"), after(asyncio.Event(), say("Lost")), say("Late")
    )
    await spawned.send("Read them")

    async def has_kept_a_page():
        return any(row.status == "started" and row.result for row in await spawned.rows("calls"))

    await eventually(has_kept_a_page)
    await eventually(lambda: len(model.of(BACKGROUND)) == 3)
    await spawned.kill()
    await spawned.start()
    [said] = await eventually(spawned.said)
    assert all(word in said for word in ("Photo", "Early", "Late"))
    assert len(model.of(BACKGROUND)) == 4


@pytest.mark.parametrize("slow_pages", [{2, 3}, {1, 2, 3}])
async def test_a_slow_model_gives_the_first_pages_before_the_script_runs_out(
    monkeypatch, slow_pages
):
    is_late = asyncio.Event()
    wait = asyncio.wait

    async def wait_then_answer(*given, **named):
        outcome = await wait(*given, **named)
        is_late.set()
        return outcome

    async def ask(self, caller, jpeg, question):
        if jpeg[0] in slow_pages:
            await (is_late if jpeg[0] == 1 else asyncio.Event()).wait()
        return "Read"

    monkeypatch.setattr(asyncio, "wait", wait_then_answer)
    monkeypatch.setattr(Vision, "_ask", ask)
    caller = SimpleNamespace(store=AsyncMock(**{"read.return_value": None}))
    scans = [Scan(page, bytes([page])) for page in (1, 2, 3)]
    assert await Vision(None, script_seconds=0.6).read(caller, scans) == {1: "Read"}
