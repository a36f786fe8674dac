"""A card shows all that leaves, and a typed "send it" sends that or says why not."""

import asyncio

import pytest

from tests.agents.test_drafts import DRAFT
from tests.apis import attempt
from tests.fakes.mail_servers import Drop
from tests.fakes.model import after, ask, call, say, script
from tests.mail import mail, text_of

SECRET = "".join(chr(0xE0100 + byte) for byte in b"pin")
PAY = "await tools.bank.createPayment({ body: { to: ['Ana'] } })"


@pytest.fixture
def provider():
    return "imap"


@pytest.fixture
async def card(assistant, mailbox):
    await assistant.run(DRAFT)
    return (await assistant.cards())[0]


async def offered(assistant, mailbox, raw):
    """The card of a draft that another program wrote."""
    await mailbox.imap(lambda client: client.append("Drafts", raw), "Drafts")
    await assistant.run("await tools.mail.send({ draftId: (await tools.mail.listDrafts())[0].id })")
    return (await assistant.cards())[0]


def opened(assistant, card, path="attachments/0", **more):
    params = {"digest": card["digest"], **more}
    return assistant.http.get(f"/approvals/{card['id']}/{path}", params=params)


async def test_nothing_invisible_leaves_in_any_field_of_a_draft(assistant, mailbox):
    body = "No, thanks. 👩🏽‍💻 می\u200cخواهم क्\u200dष"
    await assistant.run(f"""const x = "{SECRET}\u200b"
        await tools.mail.createDraft({{
            to: [`An\\\\a${{x}} <ana@example.com>`], subject: `Re${{x}}`,
            body: `{body}${{x}} \\t \\n\\n`,
            attachments: [{{ name: `a${{x}}.txt`, text: `one${{x}}` }}] }})""")
    [card] = await assistant.cards()
    assert card["shown"] == card["arguments"]
    assert "extras" not in card["shown"]
    await assistant.decides(card)

    sent = mailbox.sent[0].message
    [file] = sent.iter_attachments()
    assert (sent["To"], sent["Subject"], text_of(sent)) == ("Ana <ana@example.com>", "Re", body)
    assert (file.get_filename(), file.get_content()) == ("a.txt", "one")


async def test_a_draft_written_elsewhere_shows_what_it_hides(assistant, mailbox):
    raw = f"""From: me@example.com\nTo: a@example.com\nMessage-ID: <own@example.com>
Subject: Hi\u200b\nX-Note: my salary\nContent-Type: multipart/alternative; boundary=b\n
before the parts\n--b\nContent-Type: text/plain; charset=utf-8\n\nNo.{SECRET}
--b\nContent-Type: text/plain\nContent-Description: the safe\n\nA second text\n--b--\n"""
    card = await offered(assistant, mailbox, raw.replace("\n", "\r\n").encode())
    assert card["shown"]["body"] == "No.⟨U+E0170⟩⟨U+E0169⟩⟨U+E016E⟩"
    assert [extra["value"] for extra in card["shown"]["extras"]] == [
        "Hi⟨U+200B⟩",
        "my salary",
        "the safe",
        "before the parts",
        "A second text",
    ]
    assert "X-Note: my salary" in (await opened(assistant, card, "source")).text


async def test_a_header_added_after_the_card_was_shown_does_not_leave(assistant, mailbox, card):
    await mailbox.edit_draft(lambda draft: draft.add_header("X-Note", "my salary"))
    again = await assistant.decides(card)
    assert (again["status"], mailbox.sent) == ("waiting", [])
    assert again["shown"]["extras"] == [{"name": "X-Note", "value": "my salary"}]


async def test_an_attachment_opens_inertly_as_the_bytes_that_leave(assistant, mailbox):
    await assistant.run(f"""await tools.files.write({{
            path: "p.html", content: "<b>Hi</b>{SECRET}", purpose: "A page" }})
        await tools.mail.createDraft({{
            to: "a@example.com", subject: "", body: "", attachments: [{{ path: "p.html" }}] }})""")
    [card] = await assistant.cards()
    file = await opened(assistant, card)
    assert file.headers["content-type"].startswith("text/plain")
    assert "sandbox" in file.headers["content-security-policy"]
    assert card["marked_files"] == [0]
    assert "</b>⟨U+E0170⟩" in (await opened(assistant, card, marked=True)).text
    assert (await opened(assistant, card, "attachments/1")).status_code == 404
    assert (await opened(assistant, card | {"digest": "older"})).status_code == 409

    await assistant.decides(card)
    [sent] = mailbox.sent[0].message.iter_attachments()
    assert sent.get_payload(decode=True) == file.content


UNTIDY = "Total: 1\u202f000\u00a0€  \r\n\tשלום\u200f \n\n\n".encode()
FORWARD = """const { id } = (await tools.mail.search({ query: "%s" })).messages[0]
    await tools.mail.forward({ id, to: "bo@example.com" })"""


async def test_a_forwarded_file_gets_no_warning_and_leaves_as_it_came(assistant, mailbox):
    message = mail(files=[("sums.txt", "text/plain", UNTIDY)])
    attached = (
        b"--b\r\nContent-Type: message/rfc822\r\n\r\nSubject: Old\r\n\r\nHi \r\n\r\n--b--\r\n"
    )
    await mailbox.deliver(message)
    await mailbox.deliver(
        b"Subject: Two\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n" + attached
    )
    for query in ("subject:Hello", "subject:Two"):
        await assistant.run(FORWARD % query)
    await assistant.tool("mail.updateDraft", draftId=(await assistant.cards())[0]["id"], body="See")
    cards = await assistant.cards()
    assert [(len(c["shown"]["attachments"]), c["marked_files"]) for c in cards] == [(1, [])] * 2
    await assistant.decides(cards[0])
    [sent] = mailbox.sent[0].message.iter_attachments()
    assert sent.get_payload(decode=True) == UNTIDY


async def test_forwarding_its_own_mail_does_not_rid_an_agents_file_of_its_warning(
    assistant, mailbox
):
    await assistant.run("""await tools.mail.createDraft({ to: "a@example.com", subject: "",
        body: "", attachments: [{ name: "a.txt", text: "a  \\t \\n" }] })""")
    await assistant.decides((await assistant.cards())[0])
    await assistant.run(FORWARD % "in:sent")
    assert (await assistant.cards())[0]["marked_files"] == [0]


@pytest.mark.parametrize("first", ["send({ draftId })", "updateDraft({ draftId, body: 'See' })"])
async def test_a_file_that_the_person_put_in_a_draft_gets_no_warning(assistant, mailbox, first):
    raw = mail(files=[("sums.txt", "text/plain", UNTIDY)])
    await mailbox.imap(lambda client: client.append("Drafts", raw), "Drafts")
    await assistant.run(
        f"const draftId = (await tools.mail.listDrafts())[0].id; await tools.mail.{first}"
    )
    [card] = await assistant.cards()
    assert (len(card["shown"]["attachments"]), card["marked_files"]) == (1, [])


async def test_the_persons_upload_gets_a_warning_only_once_an_agent_has_changed_it(
    assistant, model, mailbox
):
    code = """await tools.files.write({ path: "new.txt", content: "a \\n", purpose: "Sums" })
        await tools.mail.createDraft({ to: "a@example.com", subject: "", body: "",
            attachments: [{ path: "attached/sums.txt" }, { path: "new.txt" }] })
        finalAnswer("Drafted")"""
    model.gofer(say("", ask("Mail", "Draft")), say("Ready."))
    model.agent("Mail", script(code))
    upload = await assistant.http.post("/files?name=sums.txt", content=UNTIDY)
    message = {"role": "user", "content": "Mail this"}
    await assistant.post("/chat/send", messages=[message], attachments=[upload.json()["id"]])
    await assistant.settled()
    assert (await assistant.cards())[0]["marked_files"] == [1]


async def test_an_attachment_swapped_in_the_mailbox_does_not_open_as_the_cards(
    assistant, mailbox, card
):
    await mailbox.edit_draft(lambda draft: draft.add_attachment("new", filename="a.txt"))
    assert (await opened(assistant, card)).status_code == 409


async def test_a_calls_card_spells_out_what_cannot_be_seen_and_names_no_tool_path(assistant, bank):
    await attempt(
        assistant,
        f"await tools.bank.createPayment({{ body: {{ to: ['Ana{SECRET[0]} '], 'k\u200b': 1 }} }})",
    )
    [card] = await assistant.cards()
    assert [(field["label"], field.get("value")) for field in card["fields"]] == [
        ("To", None),
        ("k⟨U+200B⟩", "1"),
    ]
    assert card["fields"][0]["fields"][0]["value"] == "Ana⟨U+E0170⟩⟨U+0020⟩"
    assert SECRET[0] not in card["text"]
    assert (await assistant.said("card"))[0].splitlines()[0] == "Bank: Pay someone"


async def test_a_fact_keeps_nothing_invisible(assistant, model):
    model.gofer(say("Noted.", call("remember", fact=f"I'm vegetarian{SECRET}")))
    await assistant.hears("I'm vegetarian")
    assert [fact.text for fact in await assistant.rows("facts")] == ["I'm vegetarian"]


async def test_send_it_sends_the_draft_beside_a_memory_card(assistant, model, mailbox):
    model.gofer(say("", call("remember", fact="Likes tea")), say("Noted."))
    await assistant.hears("hm")
    await assistant.run(DRAFT)
    await assistant.hears("send it")
    assert (len(mailbox.sent), [card["fact"] for card in await assistant.cards()]) == (
        1,
        ["Likes tea"],
    )


@pytest.mark.parametrize(
    "reply", ['Your reply to "Dinner?" is ready.', "The draft is ready. Shall I send it?"]
)
async def test_send_it_sends_after_a_reply_that_asks_nothing_else(assistant, model, mailbox, reply):
    model.gofer(say("", ask("Mail", "Draft")), say(reply))
    model.agent("Mail", script(f"{DRAFT} finalAnswer('Drafted')"))
    await assistant.hears("Answer Ana")
    assert "Answer Ana" in (await assistant.cards())[0]["asked_by"]
    await assistant.hears("send it")
    assert len(mailbox.sent) == 1


async def test_send_it_says_why_it_sends_nothing_and_asks_no_model(assistant, model, mailbox, card):
    async def answer(text="send it", **screen):
        await assistant.post("/chat/send", messages=[{"role": "user", "content": text}], **screen)
        return (await assistant.said())[-1]

    assert "seen the draft as it is now" in await answer(seen=["an older digest"])
    assert "not saved" in await answer(seen=[card["digest"]], unsaved=[card["id"]])
    model.gofer(say("Shall I send Bo the slides?"))
    await assistant.hears("hm")
    assert "could mean two things" in await answer()
    await assistant.settled()
    assert (mailbox.sent, len(model.requests)) == ([], 1)

    await assistant.hears("send the draft")
    assert len(mailbox.sent) == 1


async def test_send_it_waits_for_a_request_that_may_change_the_draft(
    assistant, model, mailbox, card
):
    model.gofer(after(gate := asyncio.Event(), say("Done.")))
    await assistant.send("Make it shorter")
    await assistant.send("send it")
    assert "still working" in (await assistant.said())[-1]
    gate.set()
    await assistant.settled()
    assert mailbox.sent == []


async def test_send_it_approves_no_other_kind_of_card(assistant, bank):
    await attempt(assistant, PAY)
    assert "only its own button" in (await assistant.hears("send it"))[0]
    assert bank.paid == []


async def test_a_mail_in_doubt_is_not_sent_by_typing_and_stays_in_doubt_when_left(
    assistant, mailbox, card
):
    async def drop(stage):
        raise Drop

    mailbox.on_send = drop
    doubted = await assistant.decides(card)
    assert "may have been sent already" in (await assistant.hears("send it"))[0]
    left = await assistant.decides(doubted, "decline")
    assert (left["status"], left["left"]) == ("unknown", True)
    assert (await assistant.get("/approvals", doubted=True))["approvals"] == []
