"""The journal holds a large value once, and only while a replay may need it."""

import json

from gofer.agents.jobs import retention
from gofer.services.base.storage import Tx, tables
from tests.harness import eventually

WRITE = "await tools.files.write({ path: 'a', content: 'é'.repeat(300000) + '!', purpose: 'p' });"
READS = """const texts = []
    for (let n = 0; n < 20; n++) texts.push(await tools.files.read({ path: 'a' }));"""
PAY = "await tools.bank.createPayment({ body: { to: [] } });"


async def size(assistant):
    calls, scripts = await assistant.rows("calls"), await assistant.rows("scripts")
    values = [[row.arguments, row.result] for row in calls] + [row.result for row in scripts]
    return len(json.dumps(values, ensure_ascii=False))


async def execute(assistant, code):
    """A second time, this gives the stored result."""
    return await assistant.post("/execute", code=code, id="one")


async def test_a_large_result_is_kept_once_for_a_replay_and_then_dropped(assistant, bank):
    whole = "texts.every((text) => text.length == 300001 && text.endsWith('!'))"
    await execute(assistant, code := f"{WRITE} {READS} {PAY} return {whole}")
    await retention.prune(assistant.container.db)
    assert 300_000 < await size(assistant) < 400_000

    await assistant.run("await tools.files.write({ path: 'a', content: '', purpose: 'p' })")
    await assistant.decides((await assistant.cards())[0])
    assert (await execute(assistant, code))["output"] is True
    assert await size(assistant) < 100_000


async def test_a_runs_large_results_go_when_it_ends(assistant, model):
    model.delegates(f"{WRITE} {READS} console.log(texts[0]); finalAnswer('Read')")
    assert await assistant.hears("Read it") == ["Read"]
    assert await size(assistant) < 100_000


async def test_a_programs_large_result_is_kept_for_a_week(assistant):
    await execute(assistant, code := "return 'x'.repeat(500000)")
    await retention.prune(assistant.container.db)
    assert len((await execute(assistant, code))["output"]) == 500_000
    assistant.clock.advance(days=8)
    await retention.prune(assistant.container.db)
    assert "only its start was kept" in (await execute(assistant, code))["error"]
    assert await size(assistant) < 10_000


async def test_a_script_whose_approval_expired_does_not_keep_its_results(assistant, bank):
    await assistant.post("/execute", code=f"{WRITE} {READS} {PAY}")
    assistant.clock.advance(days=40)
    await assistant.at(assistant.clock())
    await retention.prune(assistant.container.db)
    assert (await size(assistant) < 100_000, bank.paid) == (True, [])


async def test_a_buttons_large_result_is_given_whole_and_not_stored(assistant):
    await assistant.run(WRITE)
    assert len(await assistant.tool("files.read", path="a")) == 300_001
    assert await size(assistant) < 20_000


async def test_a_large_result_that_no_script_needs_is_shortened_at_the_start(assistant):
    large = {"result": ["y" * 99] * 999, "result_hash": "1", "status": "ok"}
    call = {"script_id": "person:1", "key": "k", "tool": "files.read", "effect": "read"}
    await assistant.store.write(Tx.insert, tables.calls, **call, **large)
    await assistant.restart()

    async def is_small():
        return await size(assistant) < 10_000

    await eventually(is_small)
