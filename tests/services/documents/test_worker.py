import asyncio
import os

import psutil
import pytest

from gofer.services.base.documents import worker
from gofer.services.base.documents.worker import WorkerPool
from gofer.services.base.errors import GoferError
from tests.services.documents import parsers


async def ended(pid):
    async with asyncio.timeout(20):
        while psutil.pid_exists(pid):
            await asyncio.sleep(0.02)


async def test_a_worker_is_reused_and_ends_when_idle():
    pool = WorkerPool(idle_seconds=1)
    text, pid = await pool.run("a.txt", parsers.shout, "é" * 300_000)
    assert text == "É" * 300_000 and pid != os.getpid()
    assert await pool.run("b.txt", parsers.shout, "b") == ("B", pid)
    await ended(pid)
    assert (await pool.run("c.txt", parsers.shout, "c"))[0] == "C"


async def test_a_parsers_own_refusal_arrives_whole():
    with pytest.raises(GoferError, match=r"^It needs a password\. Ask for it\.$") as raised:
        await worker.run("a.pdf", parsers.refuse)
    assert (raised.value.code, raised.value.plain) == ("locked", "It is locked.")


@pytest.mark.parametrize(
    ("call", "seconds", "code", "cause"),
    [
        ((parsers.backtrack,), 0.3, "too_large", "the 0.3 seconds"),
        ((parsers.hoard, 100), 30, "too_large", "the 100 MB of memory"),
        ((parsers.hoard, 4000), 30, "too_large", "the 100 MB of memory"),
        ((parsers.recurse,), 30, "too_large", "nested too deeply"),
        ((int, "private words"), 30, "unreadable", "damaged"),
        ((os._exit, 3), 30, "unreadable", "damaged"),
    ],
)
async def test_a_refusal_names_the_file_and_the_limit(call, seconds, code, cause, caplog):
    pool = WorkerPool(memory_mb=100, idle_seconds=1)
    with pytest.raises(GoferError, match=f"^bomb.pdf .*{cause}") as raised:
        await pool.run("bomb.pdf", *call, seconds=seconds)
    assert raised.value.code == code and "private" not in caplog.text
    assert (await pool.run("next.txt", parsers.shout, "next"))[0] == "NEXT"


async def test_slow_files_hold_up_no_others_and_are_still_read(tmp_path):
    pool, signal = WorkerPool(quick_seconds=0.1, idle_seconds=1), tmp_path / "go"
    slow = [asyncio.create_task(pool.run("slow", parsers.wait_for, signal)) for _ in range(5)]
    await asyncio.sleep(0)
    assert (await pool.run("quick", parsers.shout, "quick"))[0] == "QUICK"
    assert not any(task.done() for task in slow)
    signal.touch()
    assert await asyncio.gather(*slow) == ["done"] * 5


async def test_cancelling_a_call_ends_its_worker(tmp_path):
    started = tmp_path / "pid"
    call = asyncio.create_task(worker.run("slow", parsers.backtrack, started))
    while not (started.exists() and started.read_text()):
        await asyncio.sleep(0.02)
    call.cancel()
    await ended(int(started.read_text()))


async def test_a_worker_that_died_while_idle_fails_no_file():
    pool = WorkerPool(idle_seconds=5)
    process = psutil.Process((await pool.run("a", parsers.shout, "a"))[1])
    process.kill()
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        await asyncio.sleep(0.02)
    assert (await pool.run("b", parsers.shout, "b"))[0] == "B"


async def test_a_worker_is_given_no_secrets(monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "secret")
    assert "secret" not in (await WorkerPool(idle_seconds=1).run("a", parsers.environment)).values()
