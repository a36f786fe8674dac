"""A job that kills its process each time is ended and reported. No other job is."""

import asyncio

import pytest

from gofer.agents.engine import crash_loops
from tests.fakes.model import GOFER, after, ask, relay, say
from tests.harness import eventually

pytestmark = pytest.mark.slow


async def test_a_job_that_keeps_killing_its_process_is_ended_and_its_neighbour_is_not(
    spawned, model
):
    never, calls = asyncio.Event(), []

    def answer(request):
        if request.speaker == GOFER:
            both = ask("Poison", "Go"), ask("Innocent", "Go")
            return relay(request) if request.new("agent_message") else say("", *both)
        calls.append(request.speaker)
        is_cut_off = request.speaker == "Poison" or deaths < crash_loops.SUSPECTED_AFTER
        return after(never, say("")) if is_cut_off else say("Innocent is done")

    model.otherwise, deaths = answer, 0
    await spawned.send("Go")
    while deaths < crash_loops.ENDED_AFTER:
        expected = {"Poison", "Innocent"} if deaths < crash_loops.SUSPECTED_AFTER else {"Poison"}
        await eventually(lambda: expected <= set(calls))  # noqa: B023
        await spawned.kill()
        deaths, calls[:] = deaths + 1, []
        await spawned.start()
    await spawned.settled()
    never.set()

    runs = {run.status: run.response for run in await spawned.rows("runs")}
    assert runs == {"failed": crash_loops.ENDED, "done": "Innocent is done"}
    assert crash_loops.ENDED in " ".join(await spawned.said())
    assert ("Poison" in calls, await spawned.rows("restarts")) == (False, [])


async def test_orderly_restarts_never_end_a_job(assistant, model):
    model.otherwise = after(gate := asyncio.Event(), say("Hello"))
    await assistant.send("Hi")
    for count in range(1, crash_loops.ENDED_AFTER + 2):
        await eventually(lambda: len(model.requests) == count)  # noqa: B023
        await assistant.restart()
    gate.set()
    await assistant.settled()
    assert await assistant.said() == ["Hello"]
