"""A real server, killed with SIGKILL at each stage of a job."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from tests.fakes.model import GOFER, after, ask, relay, say, script
from tests.harness import eventually

pytestmark = pytest.mark.slow

# The writes' arguments depend on chance, on the clock and on the order in which answers come.
JOB = """
const pause = () => new Promise((done) => setTimeout(done, 700))
const set = (name: string) => tools.triggers.create({
  payload: `${name} ${Math.random()} ${Date.now()}`, startTime: "2099-01-01" })
await pause()
const order: string[] = []
await Promise.all(["a", "b", "c"].map(async (name) => {
  await tools.search({ query: name })
  order.push(name)
  await set(`${name} ${order}`)
}))
await pause()
await set("d")
state.jobs = (state.jobs ?? 0) + 1
finalAnswer("All set.")
"""


def stage_of(request):
    if request.speaker != GOFER:
        return "run"
    return "delivery" if request.new("agent_message") else "turn"


@pytest.mark.parametrize("stage", ["accepted", "turn", "run", "script", "calls", "delivery"])
async def test_a_killed_job_is_answered_once_and_writes_once(spawned, model, stage):
    restarted = asyncio.Event()

    def answer(request):
        replies = {"turn": say("On it.", ask("Clerk", "Set four")), "run": script(JOB)}
        reply = replies.get(stage_of(request)) or relay(request)
        return after(restarted, reply) if stage_of(request) == stage else reply

    async def reached():
        if stage == "script":
            return await spawned.rows("scripts")
        if stage == "calls":
            return len(await spawned.rows("triggers")) >= 3
        return stage == "accepted" or stage in map(stage_of, model.requests)

    model.otherwise = answer
    await spawned.send("Set four reminders")
    await eventually(reached)
    await spawned.kill()
    restarted.set()
    await spawned.start()
    await spawned.settled()

    assert await spawned.said() == ["On it.", "All set."]
    assert sorted(trigger["payload"][0] for trigger in await spawned.triggers()) == list("abcd")
    assert await spawned.get("/agents/Clerk/state") == {"state": {"jobs": 1}}
    tags = [row.tag for row in await spawned.rows("log", agent_id=1)]
    assert tags == ["agent_request", "agent_action", "tool_response", "agent_response"]


async def test_a_reminder_outlives_a_kill(spawned, model):
    due = (datetime.now(UTC) + timedelta(seconds=6)).isoformat()
    model.delegates(f"""
        await tools.triggers.create({{ payload: "Stretch", startTime: "{due}" }})
        finalAnswer("Set.")""")
    await spawned.hears("Remind me")
    await spawned.kill()
    await spawned.start()
    assert await eventually(lambda: spawned.said("reminder")) == ["Stretch"]


@pytest.mark.sqlite
async def test_a_second_server_is_refused_and_other_commands_work_beside_the_first(spawned):
    second = await spawned.command("serve", "--port", 0)
    assert second.code == 1
    assert "already running" in second.err

    code = b"await tools.triggers.create({ payload: 'Beside', startTime: '2099-01-01' })"
    assert (await spawned.command("run", "-", stdin=code)).code == 0
    assert [trigger["payload"] for trigger in await spawned.triggers()] == ["Beside"]
