"""Forget deletes what it lists as ticked, and nothing else."""

import pytest

from gofer.services.base.storage import tables
from gofer.services.core.chat import conversation
from tests.databases import stored_bytes
from tests.mail import text_of

LATER = "2099-01-01T09:00"
RULE = {"enabled": True, "rule": "Anything from Tom"}


async def look(assistant, words="Tom"):
    return await assistant.post("/memory/forget", words=words) | {"words": words}


def confirm(assistant, found, ids=None):
    return assistant.post("/memory/forget", words=found["words"], digest=found["digest"], ids=ids)


async def said(assistant, *texts):
    for text in texts:
        await assistant.store.write(conversation.show, "user_message", text)


async def facts(assistant):
    return [fact.text for fact in await assistant.rows("facts")]


def everything(tx):
    """Each row, but for those that are made again from others."""
    left_out = ("events", "vectors", "addresses", "leases")
    kept = [table for table in tables.metadata.sorted_tables if table.name not in left_out]
    return {(table.name, str(row)) for table in kept for row in tx.each(table)}


async def test_forgetting_tom_spares_the_tomato_allergy_and_tomorrow(assistant):
    for text in ("I have a tomato allergy", "Tom's my ex"):
        await assistant.post("/memory/facts", text=text)
    await said(assistant, "See you tomorrow", "Did TOM call?")
    await assistant.tool("triggers.create", payload="Buy tomatoes", startTime=LATER)
    found, before = await look(assistant), await assistant.store.read(everything)
    assert [(one["kind"], one["match"]) for one in found["records"]] == [
        ("user_message", ["Did ", "TOM", " call?"]),
        ("fact", ["", "Tom", "'s my ex"]),
        ("call", ["", "Tom", "'s my ex"]),
    ]
    await assistant.post("/memory/forget", words="Tom", digest=found["digest"])
    touched = before - await assistant.store.read(everything)
    assert sorted(table for table, _ in touched) == ["calls", "facts", "log"]
    assert await facts(assistant) == ["I have a tomato allergy"]
    assert await assistant.said("message") == ["See you tomorrow"]


async def test_what_stands_is_listed_and_left_unless_it_is_ticked(assistant):
    block = {"action": "block", "tool": "triggers.create", "conditions": {"payload": "*Pay Tom*"}}
    await assistant.post("/policies", **block)
    await assistant.http.put("/notifications/important-mail", json=RULE)
    await assistant.tool("triggers.create", payload="Call Tom", startTime=LATER)

    async def standing():
        [rule] = await assistant.rows("preferences", name="important_mail")
        return len(await assistant.rows("policies")), len(await assistant.triggers()), rule.value

    found = await look(assistant)
    left = [one for one in found["records"] if not one["ticked"]]
    assert [(one["kind"], one["standing"]) for one in left] == [
        ("trigger", True),
        ("policy", True),
        ("mail_rule", True),
    ]
    await confirm(assistant, found)
    assert await standing() == (1, 1, RULE)
    await confirm(assistant, await look(assistant), [one["id"] for one in left])
    assert await standing() == (0, 0, {"enabled": True})
    assert b"Call Tom" not in stored_bytes(assistant.store)


async def test_a_record_stays_if_it_is_unticked_or_has_other_accents(assistant):
    await said(assistant, "Rene one", "Rene two", "René three")
    found = await look(assistant, "Rene")
    assert [one["ticked"] for one in found["records"]] == [True, True, False]
    await confirm(assistant, found, [found["records"][1]["id"]])
    assert await assistant.said("message") == ["Rene one", "René three"]


async def test_nothing_goes_that_was_not_on_the_list(assistant):
    def chatter(tx):
        for number in range(300):
            conversation.show(tx, "user_message", f"Tom {number}")

    await assistant.store.write(chatter)
    await assistant.post("/memory/facts", text="Unrelated")
    found = await look(assistant)
    assert len(found["records"]) == found["total"] == 300
    body = {"words": "Tom", "digest": found["digest"]}
    unlisted = await assistant.http.post("/memory/forget", json=body | {"ids": ["facts:1"]})
    await said(assistant, "Tom, since")
    stale = await assistant.http.post("/memory/forget", json=body)
    assert (unlisted.status_code, stale.status_code) == (409, 409)
    assert (len(await assistant.messages()), await facts(assistant)) == (301, ["Unrelated"])


async def test_what_an_undo_would_bring_back_is_forgotten_too(assistant):
    made = await assistant.tool("triggers.create", payload="Call Tom", startTime=LATER)
    await assistant.tool("triggers.update", id=made["id"], payload="Call nobody")
    await confirm(assistant, await look(assistant))
    [note] = await assistant.messages("note")
    assert "undo" not in note
    assert b"Call Tom" not in stored_bytes(assistant.store)


async def test_a_saved_tool_is_listed_and_goes_whole_if_it_is_ticked(assistant):
    source = '/** Greet. */ export default function (): string { return "Hello, Tom" }'
    await assistant.tool("customTools.save", name="greet", source=source)
    await confirm(assistant, await look(assistant))
    assert await assistant.run("return await tools.custom.greet()") == "Hello, Tom"
    found = await look(assistant)
    await confirm(assistant, found, [one["id"] for one in found["records"]])
    assert await assistant.tool("customTools.list") == []
    assert b"Hello, Tom" not in stored_bytes(assistant.store)


@pytest.mark.parametrize("provider", ["imap"])
async def test_only_the_deleted_draft_that_holds_the_words_loses_its_undo(assistant, mailbox):
    await assistant.run("""for (const body of ["Olá, Tom", "Olá, Ana"]) {
        const { id } = await tools.mail.createDraft({ to: ["a@example.com"], subject: "Hi", body })
        await tools.mail.deleteDraft({ draftId: id })
    }""")
    await confirm(assistant, await look(assistant))
    [note] = [note for note in await assistant.messages("note") if "undo" in note]
    await assistant.post(f"/undo/{note['undo']}")
    assert [text_of(draft) for draft in await mailbox.drafts()] == ["Olá, Ana"]
