import asyncio
import json
import os
import subprocess
import sys
from typing import Annotated

import pytest
from wasmtime import wat2wasm

import gofer
from tests import apis
from tests.databases import URLS

PAY = """await tools.shop.reserve({ itemName: "tea" })
return tools.shop.charge({ amount: await tools.bank.getBalance() })"""


class Shop:
    def __init__(self):
        self.done = []

    @gofer.tool(effect="write")
    async def reserve(self, item_name: str) -> None:
        self.done.append(item_name)

    def charge(self, amount):
        """Take money from the customer's card."""
        self.done.append(amount)
        return {"charged": amount}

    def opened(self, home):
        g = gofer.Gofer(home, database_url=URLS.get(home), embeddings=False)
        g.add_tools("shop", self.reserve, self.charge)
        return g


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
async def g(shop, home):
    async with shop.opened(home) as opened:
        yield opened


async def test_an_approved_script_goes_on_in_a_later_program_with_nothing_repeated(shop, home):
    async with apis.bank() as bank:
        async with shop.opened(home) as g:
            await g.sources.add("openapi", "bank", bank.document)
            assert (await g.run(PAY, id="order-1")).status == "waiting"
        async with shop.opened(home) as g:
            await g.sources.add("openapi", "bank", bank.document)
            [asked] = await g.approvals()
            assert (asked.tool, asked.arguments) == ("shop.charge", {"amount": 7})
            with pytest.raises(gofer.GoferError, match="has changed"):
                await g.approve(asked.model_copy(update={"digest": "other"}))
            results = await asyncio.gather(g.approve(asked), g.approve(asked), g.resume("order-1"))
            assert [r.output for r in results[:2]] == [{"charged": 7}] * 2
            assert (await g.history.calls("shop.charge"))[0]["status"] == "ok"
    assert shop.done == ["tea", 7]


async def test_a_server_on_the_same_folder_leaves_the_script_to_its_program(assistant, g, shop):
    waiting = await g.run("return tools.shop.charge({ amount: 3 })")
    [card] = await assistant.cards()
    await assistant.decides(card)
    assert shop.done == []
    assert (await g.resume(waiting.id)).output == {"charged": 3}

    [asked] = (await g.call("shop.charge", {"amount": 4})).approvals
    assert "Too much" in (await g.decline(asked, "Too much")).error
    await assistant.settled()
    assert shop.done == [3]


async def test_plans_and_skills_run_with_no_server(g, shop):
    step = {"id": "pay", "tool": "shop.charge", "arguments": {"amount": 2**60 + 1}}
    [asked] = (await g.run_plan({"steps": [step]})).approvals
    assert (await g.approve(asked)).output["success"]
    assert shop.done == [2**60 + 1]

    says_seven = r"""(module
      (import "wasi_snapshot_preview1" "fd_write" (func $w (param i32 i32 i32 i32) (result i32)))
      (memory (export "memory") 1) (data (i32.const 0) "\08\00\00\00\01\00\00\007")
      (func (export "_start")
        (drop (call $w (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))))"""
    await g.skills.load("seven", wat2wasm(says_seven))
    assert (await g.skills.run("seven", {})).output == 7
    await g.skills.unload("seven")
    assert await g.skills.list() == []


async def test_a_model_can_ask_for_an_approval_but_not_give_one(g, shop):
    async def agree(approval):
        return approval.arguments["amount"] < 10

    def charge(amount):
        return json.dumps({"code": f"return tools.shop.charge({{ amount: {amount} }})"})

    tools = g.model_tools(agree)
    assert [one["function"]["name"] for one in tools.definitions] == ["search", "execute"]
    assert "shop.charge" in await tools.call("search", '{"query": "take money from a card"}')
    assert "did not approve" in await g.model_tools().call("execute", charge(1))
    assert "did not approve" in await tools.call("execute", charge(50))
    assert "charged" in await tools.call("execute", charge(5))
    for name, arguments in [("approve", "{}"), ("execute", "{"), ("execute", "[]")]:
        assert (await tools.call(name, arguments)).startswith("Failed")
    assert shop.done == [5]


async def test_misuse_is_refused_in_a_sentence(g, shop):
    def opaque(lock: asyncio.Lock): ...

    for name, function, said in [
        ("mail", shop.charge, "mail is taken"),
        ("shop", shop.charge, "shop is taken"),
        ("my shop", shop.charge, "cannot name"),
        ("other", lambda: 1, "needs a name"),
        ("other", opaque, "other.opaque cannot be a tool"),
    ]:
        with pytest.raises(gofer.GoferError, match=said):
            g.add_tools(name, function)
    with pytest.raises(gofer.GoferError, match="colour is not a setting"):
        gofer.Gofer(colour="red")
    with pytest.raises(gofer.GoferError, match="Nothing with that id"):
        await g.resume("never")


@pytest.mark.slow
def test_importing_loads_nothing_and_scripts_need_no_server_library(tmp_path):
    program = """
import asyncio, os, sys, gofer
assert not {"pydantic", "gofer.server", "gofer.services"} & sys.modules.keys()
async def main():
    async with gofer.Gofer() as g:
        assert (await g.run("return env.A", env={"A": "b"})).output == "b"
    assert not os.listdir(os.environ["TMPDIR"])
asyncio.run(main())
assert not {"dbos", "fastapi", "openai"} & sys.modules.keys()
"""
    subprocess.run(
        [sys.executable, "-c", program], check=True, env=os.environ | {"TMPDIR": str(tmp_path)}
    )


def test_each_public_name_loads_and_has_a_docstring_of_its_own():
    for name in gofer.__all__:
        doc = getattr(gofer, name).__doc__
        assert doc, name
        assert doc != Annotated[int, ""].__doc__, name
        assert not doc.startswith(f"{name}("), name  # A dataclass makes up such a one.
