import asyncio
import os
import shlex
import sys

import psutil
import pytest

from gofer.services.base.errors import GoferError
from gofer.services.core.toolbox import rules
from gofer.services.extensions.sources.mcp import client, session
from tests.fakes import mcp_server
from tests.fakes.mcp_server import FakeMcp
from tests.harness import eventually
from tests.programs import program
from tests.signin import add, failure, serving, sign_in

PROGRAM = shlex.join([sys.executable, "-P", mcp_server.__file__])
WHOAMI = "return await tools.src.whoami({})"
NOTE = "return await tools.src.note({})"
# Answers the old handshake by hand, since the SDK would not send such a list.
SLOPPY = """
import json, sys
tools = [{"name": "bare"}, {"name": "bad", "inputSchema": 7}, {"name": "old", "inputSchema": {
    "properties": {"definitions": {"$ref": "#/definitions/Pair"}},
    "definitions": {"Pair": {"items": [{"type": "string"}]}}}}]
hello = {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}},
    "serverInfo": {"name": "sloppy", "version": "1"}}
for asked in map(json.loads, sys.stdin):
    result = {"initialize": hello, "tools/list": {"tools": tools}}.get(asked["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "?"}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""


@pytest.fixture(autouse=True)
async def writes_allowed(assistant):
    await assistant.store.write(rules.store, "allow", "src.*", None, {})


@pytest.fixture
async def remote(assistant):
    async with FakeMcp().running() as fake, serving(fake):
        yield fake
        await assistant.container.sources.close()


def python(code):
    return shlex.join([sys.executable, "-c", code])


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    "over", ["http", "old http", pytest.param("stdio", marks=pytest.mark.slow)]
)
async def test_tools_are_listed_and_called(assistant, remote, over):
    remote.is_old = over == "old http"
    await add(assistant, "mcp", PROGRAM if over == "stdio" else f"{remote.url}/mcp")
    tools = {tool.name: tool for tool in await assistant.rows("source_tools")}
    assert len(tools) == 12
    effects = [tools[name].effect for name in ("getPoint", "delete_all", "note")]
    assert effects == ["read", "send", "send"]
    assert tools["getPoint"].binding["ui"] == mcp_server.UI

    assert await assistant.run("""
        const { getPoint, json_text, picture } = tools.src
        return await Promise.all([getPoint({ at: { x: 1 } }), json_text({}), picture({})])
    """) == [{"x": 1}, {"a": [1]}, ["1.10", dict(type="image", data="AAAA", mimeType="image/png")]]
    assert (await failure(assistant, "getPoint({ at: {} })"))["code"] == "invalid_arguments"
    assert "No good" in (await failure(assistant, "fail({})"))["message"]
    assert "over 10,000,000 bytes" in (await failure(assistant, "huge({})"))["message"]

    link = await assistant.container.sources.link(assistant.store, "src")
    [page] = await (await assistant.container.sources.kind("mcp")).read_resource(link, "ui://point")
    assert page["text"] == "<p>Hi</p>"


async def test_an_endless_list_is_refused(assistant, remote, monkeypatch):
    monkeypatch.setattr(client, "MAX_PAGES", 10)
    remote.is_endless = True
    with pytest.raises(GoferError, match="does not end"):
        await add(assistant, "mcp", f"{remote.url}/mcp")


async def test_one_malformed_tool_is_skipped_and_old_schemas_are_read(assistant):
    source = await add(assistant, "mcp", python(SLOPPY))
    assert source.tool_count == 2 and "bad was skipped" in source.about["warnings"][0]
    assert (await failure(assistant, "old({ definitions: [1] })"))["code"] == "invalid_arguments"


async def test_a_forgotten_session_is_replaced_even_for_a_write(assistant, remote):
    remote.is_old = True
    await add(assistant, "mcp", f"{remote.url}/mcp")
    await remote.restart()
    await assistant.run("await Promise.all([1, 2, 3].map(() => tools.src.note({})))")
    assert remote.calls == ["note"] * 3


async def test_only_a_read_is_repeated_when_its_answer_is_lost(assistant, remote):
    await add(assistant, "mcp", f"{remote.url}/mcp")
    remote.breaks = 1
    assert (await failure(assistant, "note({})"))["code"] == "outcome_unknown"
    remote.breaks = 1
    assert await assistant.run("return await tools.src.json_text({})") == {"a": [1]}
    assert remote.calls == ["note", "json_text", "json_text"]


async def test_a_call_has_a_time_limit(assistant, remote, monkeypatch):
    await add(assistant, "mcp", f"{remote.url}/mcp")
    monkeypatch.setattr(session, "CALL_SECONDS", 0.5)
    assert "over 0.5 seconds" in (await failure(assistant, "slow({})"))["message"]
    assert (await failure(assistant, "slow_note({})"))["code"] == "outcome_unknown"
    assert remote.calls == ["slow", "slow_note"]


async def test_a_server_that_is_down_was_not_reached(assistant):
    async with FakeMcp().running() as fake, serving(fake):
        await add(assistant, "mcp", f"{fake.url}/mcp")
    assert (await failure(assistant, "note({})"))["code"] == "unreachable"


async def test_a_private_address_must_be_the_owners_choice(assistant, remote):
    sources = assistant.container.sources
    with pytest.raises(GoferError, match="private address"):
        await sources.add(assistant.store, "mcp", "src", f"{remote.url}/mcp", by_owner=False)
    assert remote.requests == []


@pytest.mark.slow
async def test_a_program_gets_its_own_secret_and_none_of_gofers(assistant, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "gofers-own")
    assert (await add(assistant, "mcp", f"MODE=a API_KEY= {PROGRAM}")).status == "needs_sign_in"
    await sign_in(assistant, type="key", secret="planted-4f9a77")
    env = (await assistant.run(WHOAMI))["env"]
    assert (env["MODE"], env["API_KEY"]) == ("a", "[secret]") and "OPENROUTER_API_KEY" not in env

    died = await failure(assistant, "die({})")
    assert died["code"] == "outcome_unknown"
    assert "status 3" in died["message"] and "giving up on [secret]" in died["message"]


@pytest.mark.slow
async def test_a_program_is_restarted_and_leaves_nothing_behind(assistant, monkeypatch):
    sessions, make = [], client.McpSession
    monkeypatch.setattr(client, "McpSession", lambda *a: sessions.append(make(*a)) or sessions[-1])
    await add(assistant, "mcp", PROGRAM)
    first = (await assistant.run(WHOAMI))["pid"]
    psutil.Process(first).kill()
    await eventually(lambda: not sessions[-1].is_usable)
    assert await assistant.run(NOTE) == "Noted"

    second = (await assistant.run(WHOAMI))["pid"]
    monkeypatch.setattr(session, "IDLE_SECONDS", 0.1)
    child = (await assistant.run("return await tools.src.spawn({})"))["pid"]
    await eventually(lambda: is_gone(second) and is_gone(child))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-such-program-here", "No such file"),
        ("unclosed 'quote", "No closing quotation"),
        (python("raise SystemExit('needs a licence')"), "(?s)status 1.*needs a licence"),
        (python("while True: print('gibberish')"), "not MCP: gibberish"),
        (python("import time; time.sleep(60)"), "took over 2 seconds"),
    ],
    ids=["missing", "unreadable", "exits", "babbles", "hangs"],
)
async def test_a_broken_program_is_refused_by_cause(assistant, monkeypatch, command, cause):
    monkeypatch.setattr(session, "START_SECONDS", 2)
    before = set(psutil.Process().children())
    with pytest.raises(GoferError, match=cause):
        await add(assistant, "mcp", command)
    assert set(psutil.Process().children()) <= before


async def fetched(*words):
    """A command that runs a package, which is downloaded first with the tester's own settings."""
    quiet = dict(stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.DEVNULL)
    process = await asyncio.create_subprocess_exec(*words, **quiet)
    if await process.wait():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{words[-1]} cannot be had")
    return shlex.join([words[0], "--offline", *words[1:]])


@pytest.mark.slow
async def test_the_reference_server_everything(assistant):
    package = "@modelcontextprotocol/server-everything@2026.8.31"
    source = await add(assistant, "mcp", await fetched(program("npx"), "--yes", package))
    assert source.tool_count > 10 and source.about["warnings"] == []
    echo, weather = await assistant.run("""return [
        await tools.src.echo({ message: "hi" }),
        await tools.src.getStructuredContent({ location: "Chicago" }),
    ]""")
    assert echo == "Echo: hi" and "temperature" in weather


@pytest.mark.slow
async def test_the_reference_server_time(assistant):
    await add(assistant, "mcp", await fetched(program("uvx"), "mcp-server-time@2026.10.19"))
    now = await assistant.run("return await tools.src.get_current_time({ timezone: 'Asia/Tokyo' })")
    assert now["datetime"].endswith("+09:00")


async def test_a_program_runs_where_its_command_was_typed(assistant, tmp_path):
    (tmp_path / "start.sh").write_text(f"exec {PROGRAM}")
    await add(assistant, "mcp", "sh start.sh", cwd=str(tmp_path))
    assert await assistant.run(NOTE) == "Noted"
