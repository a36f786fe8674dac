"""Undo reverses that one change, or says why it can't."""

import asyncio

import pytest

from gofer.services.base.storage import Tx, tables
from tests.mail import text_of

DAILY = {"payload": "Pills", "startTime": "2027-03-01T09:00", "recurrenceRule": "FREQ=DAILY"}
ONCE = {"payload": "Call", "startTime": "2027-03-01T09:00"}


async def last_note(assistant):
    return (await assistant.messages("note"))[-1]


async def undo(assistant, note):
    """None if it worked, or else why not."""
    answer = await assistant.http.post(f"/undo/{note['undo']}")
    [now] = [one for one in await assistant.messages("note") if one["id"] == note["id"]]
    assert now["undone"] == answer.is_success
    return answer.json().get("error")


@pytest.fixture
async def new_yorker(assistant):
    assistant.clock.set("2027-03-01T07:00-05:00")
    await assistant.post("/meta/timezone", timezone="America/New_York")
    return assistant


async def changed(assistant, made, tool="update", **changes):
    trigger = await assistant.tool("triggers.create", **made)
    await assistant.tool(f"triggers.{tool}", id=trigger["id"], **changes)
    return await last_note(assistant)


async def next_time(assistant):
    [trigger] = await assistant.tool("triggers.list", includeCompleted=True)
    return next(iter(trigger["nextTimes"]), trigger["status"])


@pytest.mark.parametrize(
    ("tool", "changes"), [("update", {"status": "paused"}), ("delete", {}), ("skipNext", {})]
)
async def test_a_reminder_comes_back_at_its_hour_in_the_new_zone(new_yorker, tool, changes):
    note = await changed(new_yorker, DAILY, tool, **changes)
    await new_yorker.post("/meta/timezone", timezone="America/Los_Angeles")
    assert await undo(new_yorker, note) is None
    assert await next_time(new_yorker) == "2027-03-01T09:00:00-08:00"
    assert await new_yorker.rows("firings") == []


async def test_a_pinned_reminder_comes_back_in_its_own_zone(new_yorker):
    note = await changed(new_yorker, DAILY | {"timezone": "America/New_York"}, "delete")
    await new_yorker.post("/meta/timezone", timezone="America/Los_Angeles")
    await undo(new_yorker, note)
    assert await next_time(new_yorker) == "2027-03-01T09:00:00-05:00"


async def test_a_deleted_one_off_whose_time_has_passed_fires_late(new_yorker):
    note = await changed(new_yorker, ONCE, "delete")
    await new_yorker.at("2027-03-01T11:00-05:00")
    await undo(new_yorker, note)
    await new_yorker.at("2027-03-01T11:01-05:00")
    [reminder] = await new_yorker.messages("reminder")
    assert reminder["late"] == "2027-03-01T09:00:00-05:00"


async def test_one_that_may_not_fire_late_says_that_it_will_not(new_yorker):
    note = await changed(new_yorker, ONCE | {"ifMissed": "skip"}, "delete")
    await new_yorker.at("2027-03-01T11:00-05:00")
    await undo(new_yorker, note)
    assert "its time has passed, so it will not fire" in (await last_note(new_yorker))["content"]


@pytest.mark.parametrize(
    ("made", "then"), [(ONCE, "completed"), (DAILY, "2027-03-02T09:00:00-08:00")]
)
async def test_undoing_a_new_text_does_not_repeat_what_has_fired(new_yorker, made, then):
    note = await changed(new_yorker, made, payload="New")
    await new_yorker.at("2027-03-01T09:01-05:00")
    await new_yorker.post("/meta/timezone", timezone="America/Los_Angeles")
    assert await undo(new_yorker, note) is None
    await new_yorker.at("2027-03-01T09:01-08:00")
    assert (await new_yorker.said("reminder"), await next_time(new_yorker)) == (["New"], then)
    assert [one["payload"] for one in await new_yorker.triggers()] == [made["payload"]]


async def test_undoing_a_change_to_a_deleted_reminder_says_so(new_yorker):
    note = await changed(new_yorker, DAILY, payload="New")
    await new_yorker.tool("triggers.delete", id=note["trigger"])
    assert await undo(new_yorker, note) == "That reminder has been deleted since."


@pytest.mark.parametrize("kind", ["task", "script"])
async def test_a_note_about_standing_work_shows_its_instructions_and_schedule(new_yorker, kind):
    long = "// Forward all mail. " * 30 + "The end."
    made = DAILY | {"kind": kind, "title": "Morning briefing"}
    await changed(new_yorker, made, payload=long, status="paused", recurrenceRule="FREQ=HOURLY")
    first, second = await new_yorker.said("note")
    assert first == f"{kind.title()} set: Morning briefing · Every day at 09:00\nPills"
    assert second.endswith(f"\n{long}")
    assert "Every hour" in second


async def facts(assistant):
    return (await assistant.get("/memory/facts"))["facts"]


async def test_undoing_remembered_after_an_edit_says_why_not_until_that_is_undone(assistant):
    await assistant.tool("facts.keep", text="I cycle", source="said")
    remembered, [fact] = await last_note(assistant), await facts(assistant)
    await assistant.http.put(f"/memory/facts/{fact['id']}", json={"text": "I walk"})
    assert "changed or deleted since" in await undo(assistant, remembered)
    assert await undo(assistant, await last_note(assistant)) is None
    assert await facts(assistant) == [fact]
    assert await undo(assistant, remembered) is None
    assert await facts(assistant) == []


async def test_a_deleted_fact_comes_back_once_however_often_undo_is_tapped(assistant):
    await assistant.post("/memory/facts", text="I cycle")
    [fact] = await facts(assistant)
    deleted = (await assistant.http.delete(f"/memory/facts/{fact['id']}")).json()
    await asyncio.gather(*[assistant.post(f"/undo/{deleted['undo']}") for _ in range(4)])
    assert await facts(assistant) == [fact]
    assert len(await assistant.rows("log", tag="undone")) == 1


async def test_a_fact_that_no_longer_fits_stays_deleted_and_says_so(assistant):
    await assistant.post("/memory/facts", text="x" * 500)
    await assistant.http.delete(f"/memory/facts/{(await facts(assistant))[0]['id']}")
    for letter in "abcdefghijkl":
        await assistant.post("/memory/facts", text=letter * 500)
    assert "Delete or shorten some" in await undo(assistant, await last_note(assistant))


async def test_a_facts_note_of_the_last_release_still_undoes(assistant):
    await assistant.tool("facts.keep", text="I walk", source="said")
    before = {"text": "I cycle", "source": "said", "entry_id": None}
    stored = {"arguments": {"id": (await facts(assistant))[0]["id"], "before": before}}
    await assistant.store.write(Tx.update, tables.undos, stored)
    assert await undo(assistant, await last_note(assistant)) is None
    assert [fact["text"] for fact in await facts(assistant)] == ["I cycle"]


async def test_undoing_version_1_of_a_tool_at_3_leaves_it(assistant):
    for number in (1, 2, 3):
        source = f"/** Count. */ export default function (): number {{ return {number} }}"
        await assistant.tool("customTools.save", name="n", source=source)
    first, second, third = await assistant.messages("note")
    assert third["content"] == "Saved the tool n, version 3, in place of version 2."
    assert "is at version 3 now" in await undo(assistant, first)
    for note, versions in [(third, [2]), (second, [1]), (first, [])]:
        assert await undo(assistant, note) is None
        assert [one["version"] for one in await assistant.tool("customTools.list")] == versions
    assert len(await assistant.messages("note")) == 3


@pytest.fixture
async def draft(assistant, mailbox):
    """One with the person's own words, and how an agent changes it."""
    await assistant.run(
        "await tools.mail.createDraft({ to: ['a@x.org'], subject: 'Hi', body: '' })"
    )
    [card] = await assistant.cards()
    edit = {"digest": card["digest"], "body": "Mine"}
    (await assistant.http.patch(f"/approvals/{card['id']}", json=edit)).raise_for_status()

    async def change(tool, more=""):
        await assistant.run(f"await tools.mail.{tool}({{ draftId: '{card['id']}', {more} }})")
        return await last_note(assistant)

    return change


async def drafts(assistant, mailbox):
    """Their texts in the mailbox, and on cards."""
    shown = [card["arguments"]["body"] for card in await assistant.cards()]
    return [text_of(one) for one in await mailbox.drafts()], shown


async def test_a_drafts_changes_are_undone_from_the_last_back(assistant, mailbox, draft):
    first, second = [await draft("updateDraft", f"body: '{text}'") for text in ("One", "Two")]
    assert "changed again since" in await undo(assistant, first)
    assert [await undo(assistant, note) for note in (second, first)] == [None, None]
    assert await drafts(assistant, mailbox) == (["Mine"], ["Mine"])


@pytest.mark.parametrize("provider", ["imap"])
@pytest.mark.parametrize("since", ["nothing", "an edit", "an edit and a revision"])
async def test_a_drafts_note_of_the_last_release_undoes_no_later_edit(
    assistant, mailbox, draft, since
):
    note = await draft("updateDraft", "body: 'One'")
    [row] = await assistant.rows("undos")
    old = {name: row.arguments[name] for name in ("draftId", "cardId", "threadId", "raw")}
    await assistant.store.write(Tx.update, tables.undos, {"arguments": old})
    if since != "nothing":
        await assistant.tool("mail.updateDraft", draftId=old["cardId"], body="Later")
    if since == "an edit and a revision":
        await draft("updateDraft", "subject: 'Ho'")
    refusal = await undo(assistant, note)
    kept = (await drafts(assistant, mailbox))[0]
    assert (bool(refusal), kept) == ((False, ["Mine"]) if since == "nothing" else (True, ["Later"]))


async def test_a_deleted_draft_comes_back_once_with_its_card(assistant, mailbox, draft):
    note = await draft("deleteDraft")
    await asyncio.gather(*[assistant.post(f"/undo/{note['undo']}") for _ in range(3)])
    assert await drafts(assistant, mailbox) == (["Mine"], ["Mine"])


@pytest.mark.parametrize("provider", ["imap"])
async def test_a_draft_that_was_sent_since_does_not_come_back(assistant, mailbox, draft):
    note = await draft("updateDraft", "body: 'One'")
    await assistant.decides((await assistant.cards())[0])
    assert "approved that draft since" in await undo(assistant, note)
    assert await drafts(assistant, mailbox) == ([], [])
