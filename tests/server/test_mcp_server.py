"""The official client against Gofer."""

import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.harness import TOKEN, environment

PAY = {"code": "return await tools.bank.createPayment({ body: { to: ['ana'] } })"}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@asynccontextmanager
async def client_of(assistant, token, **options):
    async with httpx2.AsyncClient(headers=bearer(token), timeout=30) as http:
        transport = streamable_http_client(f"{assistant.url}/mcp", http_client=http)
        async with Client(transport, **options) as client:
            yield client


@pytest.fixture
async def token(assistant):
    return (await assistant.post("/tokens", name="Editor"))["token"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_searches_and_executes(assistant, bank, token, mode):
    async with client_of(assistant, token, mode=mode) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == [
            "search",
            "execute",
            "result",
        ]
        found = await client.call_tool("search", {"query": "money in my account"})
        assert "tools.bank.getBalance(" in found.structured_content["tools"][0]["signature"]
        ran = await client.call_tool("execute", {"code": "return await tools.bank.getBalance()"})
        assert (ran.is_error, ran.content[0].text) == (False, "Returned: 7")
        for name, arguments in [("execute", {"code": "throw 1"}), ("execute", {}), ("approve", {})]:
            assert (await client.call_tool(name, arguments)).is_error


async def test_f25_a_result_is_collected_after_a_restart_and_made_once(assistant, bank, token):
    async with client_of(assistant, token) as client:
        waiting = (await client.call_tool("execute", PAY)).structured_content
        asked = {"id": waiting["id"]}
        assert (await client.call_tool("result", asked)).structured_content == waiting
    assert waiting["approval_url"] == f"{assistant.url}/#/approvals"
    await assistant.restart()
    (await assistant.click((await assistant.cards())[0])).raise_for_status()
    for _ in range(2):
        async with client_of(assistant, token) as client:
            assert (await client.call_tool("result", asked)).content[0].text == "Returned: 1"
    assert bank.paid == [1]
    async with client_of(assistant, (await assistant.post("/tokens", name="B"))["token"]) as other:
        assert (await other.call_tool("result", asked)).is_error


async def test_a_clients_token_cannot_approve_and_the_owners_is_no_clients(assistant, bank, token):
    async with client_of(assistant, token) as client:
        await client.call_tool("execute", PAY)
    [card] = await assistant.cards()
    body = {"decision": "approve", "digest": card["digest"]}
    for path in (f"/approvals/{card['id']}", "/tokens", "/policies", "/chat/send"):
        assert (
            await assistant.http.post(path, json=body, headers=bearer(token))
        ).status_code == 403
    assert (await assistant.http.post("/session", json={"token": token})).status_code == 401
    [made] = (await assistant.get("/tokens"))["tokens"]
    await assistant.http.delete(f"/tokens/{made['id']}")
    for refused in (TOKEN, token, ""):
        headers = bearer(refused) if refused else {"Authorization": ""}
        assert (
            await assistant.http.post(f"{assistant.url}/mcp", headers=headers)
        ).status_code == 401


@pytest.mark.slow
async def test_the_command_serves_the_same_over_stdio(assistant, bank):
    env = environment(assistant.settings)
    program = StdioServerParameters(command=sys.executable, args=["-m", "gofer", "mcp"], env=env)
    async with Client(program) as client:
        waiting = (await client.call_tool("execute", PAY)).structured_content
        assert waiting["approval_url"].startswith(assistant.url)
        await assistant.decides((await assistant.cards())[0], "decline", comment="Not today")
        assert (
            "Not today" in (await client.call_tool("result", {"id": waiting["id"]})).content[0].text
        )
