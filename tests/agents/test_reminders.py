import asyncio

import pytest

from tests.fakes.model import GOFER, after, relay, say
from tests.harness import eventually

DAILY = {
    "payload": "Water the ferns",
    "startTime": "2027-07-01T07:15",
    "recurrenceRule": "FREQ=DAILY",
}


@pytest.fixture(autouse=True)
def last_day_of_june(assistant):
    assistant.clock.set("2027-06-30T12:00Z")


@pytest.mark.settings(timezone="America/Vancouver")
async def test_a_reminder_is_set_and_fires_in_the_persons_zone(assistant, model):
    assistant.clock.set("2027-07-02T01:30Z")
    model.delegates("""
        const set = await tools.triggers.create({ payload: "Ana", startTime: "2027-07-01T21:00" })
        finalAnswer(set.description)""")
    [answer] = await assistant.hears("Remind me at nine tonight")
    assert "21:00" in answer
    assert all("Thursday 2027-07-01T18:30" in request.text for request in model.requests)

    await assistant.restart()
    await assistant.at("2027-07-02T03:59:50Z")
    assert await assistant.said("reminder") == []
    await assistant.at("2027-07-02T04:00Z")
    [reminder] = await assistant.messages("reminder")
    assert (reminder["content"], reminder.get("late")) == ("Ana", None)
    assert len(model.requests) == 3
    assert [trigger["status"] for trigger in await assistant.triggers()] == ["completed"]


async def test_what_was_missed_fires_once_and_says_that_it_is_late(assistant):
    await assistant.tool("triggers.create", **DAILY)
    await assistant.at("2027-07-04T09:00Z")
    await assistant.restart()
    await assistant.at("2027-07-04T09:30Z")

    [reminder] = await assistant.messages("reminder")
    assert reminder["late"]
    assert (await assistant.triggers())[0]["next_trigger"] == "2027-07-05T07:15:00+00:00"


async def test_the_next_turn_knows_which_trigger_fired(assistant, model):
    trigger = await assistant.tool("triggers.create", **DAILY)
    await assistant.at("2027-07-01T07:15Z")
    model.gofer(say("OK"))
    await assistant.hears("stop that one")
    assert f'trigger="{trigger["id"]}">Water the ferns</reminder>' in model.of(GOFER)[0].text


async def test_a_task_is_not_started_on_top_of_itself(assistant, model):
    gate = asyncio.Event()
    model.agent("Scheduler", after(gate, say("Watered")))
    model.gofer(relay)
    await assistant.tool("triggers.create", **DAILY, kind="task")
    assistant.clock.set("2027-07-01T07:15Z")
    await eventually(lambda: model.requests)
    assistant.clock.set("2027-07-02T07:15Z")

    async def advanced():
        return (await assistant.triggers())[0]["next_trigger"].startswith("2027-07-03")

    await eventually(advanced)
    gate.set()
    await assistant.settled()
    assert await assistant.said() == ["Watered"]


async def test_each_change_is_noted_and_can_be_undone(assistant):
    trigger = await assistant.tool("triggers.create", **DAILY)
    await assistant.tool("triggers.update", id=trigger["id"], payload="Water the cactus")
    await assistant.http.delete(f"/triggers/{trigger['id']}")
    created, changed, deleted = await assistant.messages("note")

    await assistant.post(f"/undo/{deleted['undo']}")
    assert (await assistant.http.post(f"/undo/{created['undo']}")).status_code == 409
    await assistant.post(f"/undo/{changed['undo']}")
    assert [t["payload"] for t in await assistant.triggers()] == ["Water the ferns"]
    await assistant.post(f"/undo/{created['undo']}")
    assert await assistant.triggers() == []


async def test_a_paused_reminder_is_silent_and_resumes_without_a_backlog(assistant):
    trigger = await assistant.tool("triggers.create", **DAILY)
    await assistant.http.patch(f"/triggers/{trigger['id']}", json={"status": "paused"})
    await assistant.at("2027-07-03T12:00Z")
    await assistant.http.patch(f"/triggers/{trigger['id']}", json={"status": "active"})
    await assistant.at("2027-07-03T12:01Z")
    assert await assistant.said("reminder") == []
    await assistant.at("2027-07-04T07:15Z")
    assert await assistant.said("reminder") == ["Water the ferns"]


async def test_a_time_in_the_past_is_refused_with_the_present_one(assistant):
    with pytest.raises(Exception, match=r"in the past.*2027-06-30T12:00"):
        await assistant.tool("triggers.create", payload="Late", startTime="2027-06-30T11:00")
