"""The run's last part: back up, send and remind, restore, and see that neither happens again."""

import asyncio
import signal

from tests.faults.plan import Job
from tests.harness import eventually

REMINDER = "Only once"


async def check(processes, people, outside, file):
    """The broken promises. `people` have one mailbox of each kind."""
    jobs = [Job(10**6 + n, n, "leave") for n in range(len(people))]
    cards = [await person.draft(job) for person, job in zip(people, jobs, strict=True)]
    await _remind(people[0], REMINDER, 4)
    await _while_stopped(processes, "backup", file)
    await asyncio.gather(*map(_approve, people, cards))
    await eventually(lambda: _reminders(people[0]))
    [shown] = await _reminders(people[0])
    await _while_stopped(processes, "restore", file)

    problems = []
    for person, job, card in zip(people, jobs, cards, strict=True):
        if (now := await person.get(f"/approvals/{card['id']}"))["status"] == "waiting":
            problems.append(f"{job.text} is offered as unsent after a restore")
        await _approve(person, now)
        if (times := len(outside.times_sent(job.text))) != 1:
            problems.append(f"{job.text} was sent {times} times around a restore")
    # Timers fire in order, so once a later one has, this one has had its chance.
    await _remind(people[0], "Later", 1)
    await eventually(lambda: _reminders(people[0], "Later"))
    if set(await _reminders(people[0])) - {shown}:  # A slow machine's backup may hold the first.
        problems.append("a reminder fired again after a restore")
    return problems


async def _approve(person, card):
    async def has_ended():
        return (await person.get(path))["status"] not in ("approved", "sending")

    await person.post(path := f"/approvals/{card['id']}", decision="approve", digest=card["digest"])
    await eventually(has_ended)


async def _remind(person, text, seconds):
    time = f"new Date(Date.now() + {seconds * 1000}).toISOString()"
    await person.run(f"await tools.triggers.create({{ payload: '{text}', startTime: {time} }})")


async def _reminders(person, text=REMINDER):
    """When it was shown."""
    history, _ = await person.read_all()
    return [m["timestamp"] for m in history if (m["kind"], m["content"]) == ("reminder", text)]


async def _while_stopped(processes, *command):
    for process in processes:
        process.may_start.clear()
    await asyncio.gather(*(process.end(signal.SIGTERM) for process in processes))
    await processes[0].command(*command)
    for process in processes:
        process.may_start.set()
    await asyncio.gather(*(process.up.wait() for process in processes))
