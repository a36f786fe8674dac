"""The scheduler on its own: no test here calls `handle_timers` for it."""

import asyncio
import inspect
from datetime import timedelta

import pytest
import uvicorn

from gofer.agents.engine import job_queue, scheduler
from gofer.agents.engine.job_types import JobType, PeriodicTask
from gofer.server.plugins.feature import Feature
from gofer.services.base.storage import Job
from tests.fakes.model import say
from tests.harness import eventually


async def remind(assistant, **later):
    start = (assistant.clock() + timedelta(**later)).isoformat()
    await assistant.tool("triggers.create", payload="Stretch", startTime=start)


def reminders(assistant):
    return eventually(lambda: assistant.messages("reminder"))


async def test_a_timer_fires_at_its_time_with_no_write_to_wake_it(assistant):
    await remind(assistant, seconds=2.5)
    [reminder] = await reminders(assistant)
    [firing] = await assistant.rows("firings")
    assert firing.created_at >= firing.due
    assert not reminder.get("late")


async def test_a_laptop_that_wakes_fires_what_came_due_while_it_slept(assistant, monkeypatch):
    await remind(assistant, hours=3)
    # Nothing is written when a laptop wakes, so only the clock may tell the scheduler.
    monkeypatch.setattr(assistant.container.db.backend, "has_changed", lambda: False)
    assistant.clock.advance(hours=8)
    [reminder] = await reminders(assistant)
    assert reminder["late"]


@pytest.mark.slow
async def test_a_reminder_that_another_process_stores_is_noticed(spawned):
    code = """await tools.triggers.create({
        payload: "Stretch", startTime: new Date(Date.now() + 2000).toISOString() })"""
    ran = await spawned.command("run", "-", stdin=code.encode())
    assert ran.code == 0, ran.err
    assert [message["content"] for message in await reminders(spawned)] == ["Stretch"]


@pytest.mark.parametrize("hours", [-1, 8])
async def test_a_periodic_task_runs_again_when_the_clock_has_jumped(assistant, monkeypatch, hours):
    monkeypatch.setattr(scheduler, "LOOK_SECONDS", 0.02)
    rounds = asyncio.Queue()
    task = PeriodicTask(3600, lambda _: rounds.put(assistant.clock()))
    assistant.features.append(lambda _: Feature(periodic_tasks=[task]))
    await assistant.restart()
    first = await asyncio.wait_for(rounds.get(), 30)
    assistant.clock.advance(hours=hours)
    second = await asyncio.wait_for(rounds.get(), 30)
    assert round((second - first) / timedelta(hours=1)) == hours


async def test_a_periodic_task_that_fails_is_run_again(assistant):
    rounds = []

    async def fail(_):
        rounds.append(None)
        raise RuntimeError

    assistant.features.append(lambda _: Feature(periodic_tasks=[PeriodicTask(0.05, fail)]))
    await assistant.restart()
    await eventually(lambda: len(rounds) > 1)


@pytest.mark.sqlite
async def test_a_queue_that_has_paused_while_idle_takes_the_next_job(assistant, model, monkeypatch):
    monkeypatch.setattr(job_queue, "IDLE_CHECK_SECONDS", 0.02)
    await assistant.restart()
    for text in ("Hello", "Hello again"):
        await eventually(lambda: not assistant.container.db.queue._may_poll.is_set())
        model.gofer(say(text))
        assert await assistant.hears("Hi") == [text]


async def test_a_job_of_a_plugin_that_is_off_waits_and_holds_nothing_up(assistant):
    started, gate = asyncio.Queue(), asyncio.Event()

    async def work(runtime, store, job_id, argument):
        await started.put(argument)
        await gate.wait()

    assistant.features.append(plugin := lambda _: Feature(jobs={"knit": JobType("work", work)}))
    await assistant.restart()
    await assistant.store.write(lambda tx: tx.enqueue(Job("knit", "1", "", "scarf")))
    assert await asyncio.wait_for(started.get(), 30) == "scarf"
    assert await assistant.container.db.queue.is_busy(assistant.store.owner)

    assistant.features.clear()
    await assistant.restart()
    assert not await assistant.container.db.queue.is_busy(assistant.store.owner)

    gate.set()
    assistant.features.append(plugin)
    await assistant.restart()
    assert await asyncio.wait_for(started.get(), 30) == "scarf"


def test_the_methods_of_uvicorn_that_gofer_replaces_are_still_called():
    """Uvicorn does not document them. If they moved, an idle server would only use more CPU."""
    source = inspect.getsource(uvicorn.Server)
    assert all(f"self.{name}(" in source for name in ("main_loop", "capture_signals", "on_tick"))
