"""One fault run: start everything, let jobs and faults go in turns, wait, and check."""

import asyncio
import signal
import time
from collections import Counter
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, field

import httpx

from tests import databases
from tests.fakes.model import KEY
from tests.faults import checker, disk, plan
from tests.faults.outside import Outside
from tests.faults.person import Person
from tests.faults.processes import Process
from tests.faults.striking import TAKEOVER, Striker
from tests.harness import TOKEN

STUCK_SECONDS = 180  # without progress; a busy machine can take a minute to start a process
SETTINGS = {
    "token": TOKEN,
    "model_api_key": KEY,
    "takeover_seconds": TAKEOVER,
    "drain_seconds": 1,
    "retry_seconds": 0.05,
    "straggler_seconds": 1,
    "messages_per_minute": 100_000,
    "watch_mail": "false",
    "embeddings": "false",
}


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)
    faults: Counter = field(default_factory=Counter)
    outcome: Counter = field(default_factory=Counter)
    can_fill: bool = False


async def run(logs, *, seed, jobs, faults, postgres=False, journal=True):
    """`logs` is a folder for what the processes print."""
    report, work = Report(), [plan.Job(0, 0, "pay"), *plan.jobs(seed, jobs - 1)]
    async with AsyncExitStack() as stack:
        space = stack.enter_context(disk.made())
        server = stack.enter_context(_postgres(space.folder / "postgres")) if postgres else None
        outside = await stack.enter_async_context(Outside().running())
        settings = SETTINGS | outside.composio.settings | {"model_base_url": outside.model_url}
        settings |= {
            "private_origins": outside.bank_url,
            "database_url": server and server.create(),
        }
        module = "server" if journal else "tests.faults.no_journal"
        processes = [
            Process(
                module,
                role,
                settings | {"home": space.folder / f"home{n}"},
                logs / f"{role}{n}.log",
                report.problems,
            )
            for n, role in enumerate(["serve", "serve", "worker"] if postgres else ["serve"])
        ]
        urls, people = [one.url for one in processes if one.role == "serve"], []
        for n in range(plan.PEOPLE):
            http = await stack.enter_async_context(httpx.AsyncClient(timeout=30))
            people.append(Person(http, urls, [job for job in work if job.person == n]))

        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(process.keep_running()) for process in processes]
            async with asyncio.timeout(STUCK_SECONDS):
                await asyncio.gather(*(process.up.wait() for process in processes))
                for n, person in enumerate(people):
                    await person.settle_in(f"person{n}", outside)
            for person in people:
                tasks += map(group.create_task, [person.keep_sending(), person.keep_deciding()])
            striker = Striker(processes, outside, space, server)
            try:
                planned = plan.faults(seed, faults, postgres, space.can_fill)
                await _play(striker, people, work, planned, report)
            except TimeoutError:
                report.problems.append("Gofer made no more progress")
            async with asyncio.timeout(3 * STUCK_SECONDS):
                await _judge(people, outside, report)
            for task in tasks:
                task.cancel()
        report.can_fill = space.can_fill
        report.outcome["starts refused"] = sum(one.refused_starts for one in processes)
    return report


async def _play(striker, people, work, faults, report):
    await _kill_after_a_write(striker, people[0], work[0])
    shares = max(len(faults), 1)
    for turn in range(shares):
        share = work[
            1 + turn * (len(work) - 1) // shares : 1 + (turn + 1) * (len(work) - 1) // shares
        ]
        for job in share:
            people[job.person].to_send.put_nowait(job)
        async with asyncio.timeout(STUCK_SECONDS):
            while sum(job.accepted for job in share) < len(share) / 2:
                await asyncio.sleep(0.02)
            for fault in faults[turn : turn + 1]:
                await asyncio.sleep(fault.delay)
                print(time.strftime("%X"), turn + 1, fault.kind, fault.victim, flush=True)
                await striker.strike(fault)
                report.faults[fault.kind] += 1


async def _kill_after_a_write(striker, person, job):
    """The one fault that is aimed, so that a missing journal is found whatever the timing."""
    person.to_send.put_nowait(job)
    await asyncio.wait_for(striker.outside.balance_asked.wait(), STUCK_SECONDS)
    await asyncio.gather(*(process.end(signal.SIGKILL) for process in striker.processes))
    striker.outside.balance_open.set()


async def _judge(people, outside, report):
    """Late work gets time while it makes progress. Then a pause lets a late repeat show."""
    fewest, since = None, time.monotonic()
    while (problems := (await checker.check(people, outside))[0]) and _may_mend(problems):
        if fewest is None or len(problems) < fewest:
            fewest, since = len(problems), time.monotonic()
        if time.monotonic() - since > STUCK_SECONDS / 3:
            break
        await asyncio.sleep(0.5)
    await asyncio.sleep(1)
    problems, report.outcome = await checker.check(people, outside)
    report.problems += problems
    report.outcome.update({f"calls that met {kind}": n for kind, n in outside.errors.items()})


def _may_mend(problems):
    if any("a failure" in problem for problem in problems):
        return False
    return any(" 0 times" in problem or "has cards" in problem for problem in problems)


@contextmanager
def _postgres(folder):
    """Durable, and on the disk that fills."""
    folder.mkdir()
    server = databases.Postgres(folder, "")
    server.start()
    try:
        yield server
    finally:
        with suppress(AssertionError):  # the run broke off while it was down
            server.stop()
