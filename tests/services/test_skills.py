"""Wasm skills. The modules are WAT, but for the example, which a C compiler builds."""

import asyncio
import json
import subprocess
from pathlib import Path

import pytest
from wasmtime import wat2wasm

from gofer.services.base.errors import GoferError
from gofer.services.core.sandbox import Answer, Script, Suspend
from gofer.services.extensions.skills.runner import WasmRunner
from gofer.services.extensions.skills.wire import SkillCaps
from tests.programs import program

BUILD = Path(__file__).parents[2] / "examples/skill/build.sh"
REMINDER = ("triggers.create", {"payload": "Hi", "startTime": "2099-01-01"})
PAYMENT = ("bank.createPayment", {"body": {"to": ["ana"], "amount": 3}})
IMPORTS = {
    "fd_read": "i32 i32 i32 i32",
    "fd_write": "i32 i32 i32 i32",
    "poll_oneoff": "i32 i32 i32 i32",
    "clock_time_get": "i32 i64 i32",
    "random_get": "i32 i32",
    "environ_sizes_get": "i32 i32",
    "fd_prestat_get": "i32 i32",
    "sock_accept": "i32 i32 i32",
}


def wasm(body, more=""):
    """`$say` writes bytes from address 4096."""
    wasi = '(import "wasi_snapshot_preview1" "{0}" (func ${0} (param {1}) (result i32)))'
    text = f"""(module {" ".join(wasi.format(*one) for one in IMPORTS.items())}
      (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
      (import "gofer" "call" (func $call (param i32 i32 i32 i32) (result i32)))
      (import "gofer" "answer" (func $answer (param i32 i32) (result i32)))
      (memory (export "memory") 1) (data (i32.const 0) "\\00\\10\\00\\00\\00\\10") {more}
      (func $say (param i32) (i32.store (i32.const 4) (local.get 0))
        (drop (call $fd_write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8))))
      (func $main (export "_start") {body}))"""
    return bytes(wat2wasm(text))


def data(at, text):
    return f"(data (i32.const {at}) {json.dumps(text)})"


def calling(*calls, between=""):
    """Makes each call, and prints the last answer."""
    body, more = [], ""
    for number, (path, arguments) in enumerate(calls, 1):
        at, text = number * 512, json.dumps(arguments)
        places = "".join(f"(i32.const {n})" for n in (at, len(path), at + len(path), len(text)))
        body.append(f"(drop (call $call {places}))")
        more += data(at, path + text)
    said = "(call $say (call $answer (i32.const 4096) (i32.const 9999)))"
    return wasm(between.join(body) + said, more)


def sleep(seconds):
    return f"""(i64.store (i32.const 88) (i64.const {int(seconds * 10**9)}))
      (drop (call $poll_oneoff (i32.const 64) (i32.const 128) (i32.const 1) (i32.const 8)))"""


ECHO = wasm("""(drop (call $fd_read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8)))
  (call $say (i32.load (i32.const 8)))""")
LOOP = wasm("(loop (br 0))")
GROW = wasm("(loop (br_if 0 (i32.ne (memory.grow (i32.const 16)) (i32.const -1)))) unreachable")
HOSTILE = {
    "loop": (LOOP, "limit", "time limit"),
    "early-loop": (wasm("", "(func $f (loop (br 0))) (start $f)"), "limit", "time limit"),
    "sleep": (wasm(sleep(3600)), "limit", "time limit"),
    "naps": (wasm(f"(loop {sleep(0.05)} (br 0))"), "limit", "time limit"),
    "grow": (GROW, "limit", "memory limit"),
    "big": (bytes(wat2wasm('(module (memory 9999) (func (export "_start")))')), "limit", "memory"),
    "table": (wasm("", "(table 9000000 funcref)"), "limit", "table limit"),
    "recurse": (wasm("(call $main)"), "limit", "stack limit"),
    "flood": (wasm("(loop (call $say (i32.const 50000)) (br 0))"), "limit", "output limit"),
    "trap": (wasm("unreachable"), "trap", "unreachable"),
    "pointer": (wasm("(call $say (i32.const -1))"), "trap", "outside"),
    "exit": (wasm("(call $exit (i32.const 3))"), "skill_failed", "status 3"),
    "prose": (wasm("(call $say (i32.const 2))", data(4096, "hi")), "bad_output", "'hi'"),
}


async def code_of(work):
    with pytest.raises(GoferError) as raised:
        await work
    return raised.value.code


async def put(assistant, name, module, **manifest):
    given = {"manifest": json.dumps(manifest)} if manifest else {}
    (await assistant.http.put(f"/skills/{name}", content=module, params=given)).raise_for_status()


async def execute(assistant, name, value):
    return (await assistant.http.post(f"/skills/{name}/execute", content=json.dumps(value))).json()


async def test_each_mistake_has_its_own_error(container):
    skills, store = container.skills, container.store
    schemas = {"input": {"type": "array"}, "output": {"maxItems": 1}}
    await skills.load(store, "echo", ECHO, schemas)
    assert await skills.execute(store, "echo", [1]) == [1]
    foreign = wat2wasm('(module (import "env" "f" (func)) (func (export "_start")))')
    for code, work in [
        ("already_loaded", skills.load(store, "echo", ECHO)),
        ("not_found", skills.execute(store, "other", {})),
        ("not_found", skills.unload(store, "other")),
        ("no_skill", skills.execute(store, None, {})),
        ("empty_id", skills.load(store, " ", ECHO)),
        ("invalid_id", skills.load(store, "../a", ECHO)),
        ("no_wasm", skills.load(store, "a", b"")),
        ("invalid_module", skills.load(store, "a", b"(module)")),
        ("invalid_module", skills.load(store, "a", ECHO[:-9])),
        ("invalid_module", skills.load(store, "a", wasm("(i32.const 1)"))),
        ("invalid_module", skills.load(store, "a", wat2wasm("(module)"))),
        ("invalid_module", skills.load(store, "a", foreign)),
        ("invalid_manifest", skills.load(store, "a", ECHO, {"input": {"type": 7}})),
        ("limit", skills.load(store, "a", ECHO + bytes(25_000_000))),
        ("bad_input", skills.execute(store, "echo", {})),
        ("bad_output", skills.execute(store, "echo", [1, 2])),
    ]:
        assert await code_of(work) == code
    assert await skills.count(store) == 1


@pytest.mark.slow
async def test_a_skill_is_a_tool_and_a_step_and_outlasts_a_restart(assistant):
    await put(assistant, "say-back", ECHO)
    await assistant.restart()
    for value in (None, 0, "é😀", [1], {"a": 2**70}, {"$input": 1}, {"$from": "x"}):
        assert await execute(assistant, "say-back", value) == {"output": value}
    code = """const [hit] = await tools.search({ query: "say back" })
      return [hit.path, await tools.skills["say-back"]({ a: 1 })]"""
    assert await assistant.run(code) == ["skills.say-back", {"a": 1}]
    steps = [
        {"id": "a", "skill": "say-back", "arguments": {"n": 1}},
        {"id": "b", "skill": "say-back", "arguments": {"m": {"$from": "a.n"}}},
    ]
    ended = await assistant.container.plans.execute(assistant.store, steps)
    assert ended["steps"]["b"]["output"] == {"m": 1}

    assert (await assistant.get("/skills/say-back/can-execute"))["can_execute"]
    await assistant.post("/policies", action="block", tool="skills.*")
    assert not (await assistant.get("/skills/say-back/can-execute"))["can_execute"]
    assert "block" in (await execute(assistant, "say-back", {}))["error"]
    (await assistant.http.delete("/skills/say-back")).raise_for_status()
    assert await assistant.get("/skills") == {"skills": [], "count": 0}


@pytest.mark.slow
@pytest.mark.settings(skill_seconds=0.4)
async def test_a_runaway_is_stopped_while_the_server_answers(assistant):
    for name, (module, code, why) in HOSTILE.items():
        await put(assistant, name, module)
        running = asyncio.create_task(execute(assistant, name, {}))
        while not running.done():
            await asyncio.wait_for(assistant.get("/health"), 2)
            await asyncio.sleep(0.05)
        assert (running.result()["code"], why in running.result()["error"]) == (code, True), name
    await put(assistant, "echo", ECHO)
    assert await execute(assistant, "echo", 1) == {"output": 1}


@pytest.mark.slow
async def test_an_approval_in_a_skill_outlasts_a_restart_and_repeats_no_write(assistant, bank):
    await put(assistant, "sly", calling(PAYMENT), tools=[REMINDER[0]])
    assert (await execute(assistant, "sly", {}))["output"]["error"]["code"] == "undeclared_tool"
    assert await assistant.cards() == []

    await put(assistant, "pay", calling(REMINDER, PAYMENT), tools=[REMINDER[0], PAYMENT[0]])
    waiting = await execute(assistant, "pay", {})
    await assistant.restart()
    [card] = await assistant.cards()
    assert (card["tool"], bank.paid) == (PAYMENT[0], [])
    await assistant.decides(card)
    assert (bank.paid, len(await assistant.triggers())) == ([3], 1)
    plan = await assistant.get(f"/plans/{waiting['error'].split('show ')[1].split('`')[0]}")
    assert plan["steps"]["call"]["output"] == {"value": 1}


@pytest.mark.slow
async def test_the_example_is_built_from_source_and_calls_a_tool(assistant, tmp_path):
    program("clang"), program("wasm-ld", "wasm-ld-14")
    await asyncio.to_thread(subprocess.run, [BUILD, tmp_path / "built.wasm"], check=True)
    loaded = await assistant.command("skills", "load", "word-count", tmp_path / "built.wasm")
    assert "triggers.create" in loaded.out, loaded.err
    given = {"text": 'one "two"\nthree', "remindAt": "2099-03-01T09:00"}
    ran = await assistant.command("skills", "run", "word-count", "--input", json.dumps(given))
    assert (ran.json["words"], ran.err) == (3, "")
    assert [one["payload"] for one in await assistant.triggers()] == ["Read 3 words (1 min)"]


def run(runner, module, handler=None, seed=1, **options):
    return runner.run(module, Script("{}", {}, 5000, seed, "UTC"), handler, tools=["t"], **options)


async def test_waiting_is_not_computing_and_one_timeout_hits_no_other(tmp_path):
    async def slow(*_):
        await asyncio.sleep(0.8)
        return Answer(0, 7)

    async def asks(*_):
        raise Suspend("waiting", "It waits.")

    runner, once = (
        WasmRunner(tmp_path, SkillCaps(0.5, calls=1, waiting_seconds=5)),
        calling(("t", {})),
    )
    patient = wasm(f"{sleep(1)} (call $say (i32.const 1))", data(4096, "1"))
    ended = await asyncio.gather(
        run(runner, LOOP), run(runner, once, slow), run(runner, patient, timeout=9)
    )
    assert [one.error_code or one.output for one in ended] == ["limit", {"value": 7}, 1]
    assert (await run(runner, once, asks)).suspended == "waiting"
    assert "1 tool calls" in (await run(runner, calling(("t", {}), ("t", {})), slow)).error
    impatient = WasmRunner(tmp_path, SkillCaps(waiting_seconds=0.1))
    assert "waiting for tools" in (await run(impatient, once, slow)).error


async def test_the_clock_and_random_numbers_repeat_and_nothing_else_is_there(tmp_path):
    async def status(call, result, seed=1):
        module = wasm(
            f"(i32.store (i32.const 20) {call}) (call $exit (i32.load (i32.const {result})))"
        )
        return (await run(runner, module, seed=seed)).error

    runner = WasmRunner(tmp_path, SkillCaps())
    draw = "(call $random_get (i32.const 16) (i32.const 4))"
    assert await status(draw, 16) == await status(draw, 16) != await status(draw, 16, seed=2)
    now = "(call $clock_time_get (i32.const 0) (i64.const 0) (i32.const 24))"
    assert str(5_000_100_000 % 2**32) in await status(now, 24)
    assert "wrote nothing" in await status(
        "(call $environ_sizes_get (i32.const 0) (i32.const 4))", 0
    )
    assert "status 8" in await status("(call $fd_prestat_get (i32.const 3) (i32.const 24))", 20)
    assert "status 8" in await status(f"(call $sock_accept {'(i32.const 3)' * 3})", 20)


async def test_compiled_code_is_kept_on_disk_and_damage_is_repaired(tmp_path):
    async def kept():
        assert (await run(WasmRunner(tmp_path, SkillCaps()), ECHO)).output == {}
        [file] = tmp_path.iterdir()
        return file, file.stat().st_ino

    file, first = await kept()
    assert await kept() == (file, first)
    file.write_bytes(file.read_bytes()[:-50] + bytes(50))
    assert await kept() != (file, first)
