"""Mail as real programs send it is read right through each provider."""

import random
from datetime import timedelta

import pytest

from tests.mail import ME, mail, text_of
from tests.services.mail.samples import between, bounce, mixed, part, raw_mail, signed, winmail

LINK = "https://meet.example/" + "x" * 230
BANK = "A payment came.\n\nFrom: Acme Ltd\nDate: 1 June 2027\nAmount: 75 EUR"
FORWARD = "Look at this.\n\nFrom: Bo\nSent: Monday\nSubject: Keys\n\nThey are lost."
OUTLOOK = f"From: {ME}\nSent: Tuesday, June 1, 2027 9:00 AM\nTo: Ana\nSubject: Party\n\n"
NOTE = part("text/plain; name=note.txt", b"Gate 4")
# With this, an IMAP server gives only the outline of a mail, as Gmail always does.
LARGE = part("image/png; name=large.png", random.Random(0).randbytes(70_000))


async def read(assistant, subject, **options):
    [found] = (await assistant.tool("mail.search", query=f"subject:{subject}"))["messages"]
    return found | await assistant.tool("mail.read", id=found["id"], **options)


async def test_no_words_are_lost_or_changed(assistant, mailbox):
    circled = b"\x1b$B\x2d\x21" + "歯医者の予約".encode("iso-2022-jp")[3:]
    cases = {
        "Flowed": (
            "text/plain; format=flowed",
            "Hi\n> Where are the keys? \nUnder the blue pot.",
            "Hi\n> Where are the keys?\nUnder the blue pot.",
        ),
        "Named": ("text/plain; name=message.txt", "Words", "Words"),
        "Bank": ("text/plain", BANK, BANK),
        "Retyped": ("text/plain", FORWARD, FORWARD),
        "Struck": ("text/html", "on <s>Tuesday</s> Thursday", "on ~~Tuesday~~ Thursday"),
        "Link": ("text/html", f'<a href="{LINK}">Join</a>', f"Join ({LINK})"),
        "Hebrew": ("text/plain; charset=iso-8859-8-i", "שלום".encode("iso-8859-8"), "שלום"),
    }
    for subject, (kind, body, _) in cases.items():
        await mailbox.deliver(raw_mail(kind, body, subject))
    await mailbox.deliver(raw_mail("text/plain; charset=ISO-2022-JP", circled, "Circled"))
    await mailbox.deliver(mail("Moved", Date="Tue, 14 May 2019 09:00:00 +0000"))

    for subject, (_, _, text) in cases.items():
        assert (await read(assistant, subject))["text"] == text
    assert (await read(assistant, "Circled"))["text"][1:] == "歯医者の予約"
    moved = await read(assistant, "Moved")
    assert (moved["date"], moved["received"] > "2025") == ("2019-05-14T09:00:00+00:00", True)


@pytest.mark.parametrize("more", [[], [LARGE]], ids=["small", "large"])
async def test_wrapped_mail_gives_its_text_and_files(assistant, mailbox, more):
    inner = mixed("\nSee the note.", NOTE, *more)
    tnef = winmail("See the note.", "note.txt", b"Gate 4" + b" " * 70_000 * len(more))
    attached = "Content-Type: message/rfc822\n\n" + inner.decode().replace("\r\n", "\n")
    unquoted = between("----=_Part_1", "\nSee the note.", NOTE, *more)
    mails = {
        "Unquoted": raw_mail("multipart/mixed; boundary=----=_Part_1", unquoted, "Unquoted"),
        "Attached": raw_mail("multipart/mixed; boundary=c", between("c", attached), "Attached"),
        "Signed": signed(inner),
        "Winmail": mixed(part("application/ms-tnef; name=winmail.dat", tnef), subject="Winmail"),
    }
    for subject, raw in mails.items():
        await mailbox.deliver(raw)
        found = await read(assistant, subject)
        assert found["text"].endswith("See the note.") and "See the note." in found["snippet"]
        assert "note.txt" in [file["name"] for file in found["attachments"]]
        note = await assistant.tool("mail.readAttachment", id=found["id"], name="note.txt")
        assert note["text"].strip() == "Gate 4"
    await assistant.tool("mail.forward", id=found["id"], to="bo@example.com")
    [draft] = await mailbox.drafts()
    assert text_of(draft).endswith("See the note.")
    assert [file.get_filename() for file in draft.iter_attachments()] == ["note.txt"]


async def test_only_what_the_thread_holds_is_folded(assistant, mailbox):
    asked = mail("Party", "How many?", From=ME, To="Ana <ana@example.com>", Message_ID="<1@x>")
    typed = f"My answers are below.\n\n{OUTLOOK}How many? [Ana] Fourteen."
    await mailbox.deliver(asked, sent=True)
    await mailbox.deliver(mail("Typed", typed, In_Reply_To="<1@x>"))
    await mailbox.deliver(mail("Plain", f"Ten.\n\n{OUTLOOK}How many?", In_Reply_To="<1@x>"))

    assert (await read(assistant, "Typed"))["text"] == typed
    plain = await read(assistant, "Plain")
    assert plain["text"] == "Ten.\n\n[quoted history folded]"
    assert (await read(assistant, "Plain", quoted=True))["text"].endswith("How many?")
    thread = await assistant.tool("mail.readThread", threadId=plain["threadId"])
    assert {"How many?", typed, plain["text"]} <= {one["text"] for one in thread["messages"]}


async def test_a_draft_leaves_as_it_was_given(assistant, mailbox):
    reply = {"name": "reply.ics", "text": "BEGIN:VCALENDAR", "type": "Text/Calendar; method=REPLY"}
    given = {"to": "info@weiß.example", "subject": "Yes", "body": "Yes", "attachments": [reply]}
    await assistant.tool("mail.createDraft", **given)
    await assistant.decides((await assistant.cards())[0])
    [sent] = mailbox.sent
    [file] = sent.message.iter_attachments()
    assert sent.recipients == ["info@xn--wei-7ka.example"]
    assert (file.get_content_type(), file.get_param("method")) == ("text/calendar", "REPLY")


async def test_only_a_real_answer_cancels_a_follow_up(assistant, mailbox):
    friday = assistant.clock() + timedelta(days=3)
    for name in ("ana", "bo", "cy"):
        waiting = {"startTime": friday.isoformat(), "unlessMail": f"from:{name}@example.com"}
        await assistant.tool("triggers.create", payload=f"Chase {name}", **waiting)
    await assistant.http.patch("/identity", json={"add_addresses": ["mo@work.example"]})
    await assistant.tool("triggers.create", payload="Rent", **waiting | {"unlessMail": "rent"})
    mails = [mail(From="cy@example.com"), bounce("bo@example.com")]
    mails += [mail("Rent", From="mo@work.example")]
    mails += [mail(From=f"{n}@example.com", Auto_Submitted="auto-replied") for n in ("ana", "cy")]
    for hours, raw in enumerate(mails, 1):
        await mailbox.deliver(raw, received=assistant.clock() + timedelta(hours=hours))
    await assistant.at(friday)
    assert sorted(await assistant.said("reminder")) == [
        "Chase ana\n(Only an automatic reply has come.)",
        "Chase bo\n(Your mail to bo@example.com was not delivered.)",
        "Rent",
    ]


async def test_a_bad_mail_fails_alone_with_its_cause(assistant, mailbox):
    nested = "".join(
        f"--{n}\nContent-Type: multipart/mixed; boundary={n + 1}\n\n" for n in range(45)
    )
    await mailbox.deliver(mail("Good"))
    await mailbox.deliver(signed(raw_mail("multipart/mixed; boundary=0", nested), "Deep"))
    await mailbox.deliver(raw_mail("text/plain", "Hi", "Quote", From='"' + '\\"' * 15_000))
    found = (await assistant.tool("mail.search"))["messages"]
    assert max(len(one["from"]) for one in found) < 1000
    assert {one["subject"]: one["snippet"] for one in found} == {
        "Good": "How are you?",
        "Quote": "Hi",
        "Deep": "[This mail was not read: its parts are nested more than 40 deep.]",
    }
