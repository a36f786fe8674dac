import asyncio
import shutil
from pathlib import Path

import pytest
from deno import find_deno_bin

from tests.harness import TOKEN, environment
from tests.people import join

EXAMPLE = Path(__file__).parents[2] / "examples/typescript"


async def test_an_id_is_one_persons_and_gives_the_stored_result(assistant):
    code = 'const env2 = env.A; return [env2, files["a.txt"], Math.random()]'
    request = dict(id="a", language="javascript", code=code, env={"A": "'\"\n"})
    first = await assistant.post("/execute", **request, files={"a.txt": "é"})
    assert (first["success"], first["exit_code"], first["output"][:2]) == (True, 0, ["'\"\n", "é"])
    assert await assistant.post("/execute", **request, files={"a.txt": "é"}) == first
    assert (await assistant.http.post("/execute", json=request)).status_code == 409

    ana = await join(assistant, "Ana")
    assert (await ana.post("/execute", id="a", code="const files = 2; return files"))["output"] == 2


async def test_failures_are_told_apart(assistant):
    refused = await assistant.http.post("/execute", json={"language": "cobol", "code": ""})
    assert refused.status_code == 400
    assert "typescript, javascript" in refused.json()["error"]
    failed = await assistant.post("/execute", code="1\nthrow Error('no')", env={"A": "1\n2"})
    assert failed["status"] == "failed"
    assert "line 2" in failed["error"].lower()
    assert not (await assistant.post("/execute", code="for (;;);", timeout=0.2))["success"]


async def test_the_server_finishes_a_script_that_waited(assistant, bank):
    request = dict(id="pay", code='return tools.bank.createPayment({ body: { to: ["ana"] } })')
    [asked] = (await assistant.post("/execute", **request))["approvals"]
    assert (await assistant.post("/execute", **request))["approvals"] == [asked]
    await assistant.decides(asked)
    assert bank.paid == [1]
    assert (await assistant.post("/execute", **request))["output"] == 1


@pytest.mark.slow
async def test_a_typescript_program_uses_generated_types_and_lends_its_tools(assistant, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "program")
    env = environment({"public_url": assistant.url, "token": TOKEN}) | {"NO_COLOR": "1"}
    pipes = dict(stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.PIPE)
    for task in ("types", "start"):
        command = find_deno_bin(), "task", "--quiet", task
        process = await asyncio.create_subprocess_exec(*command, cwd=folder, env=env, **pipes)
        out, err = await process.communicate()
        assert process.returncode == 0, err.decode()
    said = ["Found shop.refund", "Approving shop.refund", "Refunding A-7", '{"refunded":"A-7"}']
    assert out.decode().splitlines() == said
