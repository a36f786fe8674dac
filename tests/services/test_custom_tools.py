from dataclasses import replace

import pytest

from gofer.services.core.sandbox import Answer, Script
from gofer.services.core.toolbox import Caller
from tests.apis import attempt
from tests.harness import built_in_tools

pytestmark = pytest.mark.slow

TOTALS = """import Papa from "papaparse"
import { format, parseISO } from "date-fns"
import { z } from "zod"
import { stringify } from "yaml"

const Row = z.object({ date: z.string(), amount: z.coerce.number() })

/** Total the amounts of a CSV by month. */
export default function (input: {
  /** With a header. */
  csv: string
  unit?: "eur" | "usd"
}) {
  const totals: Record<string, number> = {}
  for (const raw of Papa.parse<unknown>(input.csv, { header: true }).data) {
    const row = Row.parse(raw)
    const month = format(parseISO(row.date), "yyyy-MM")
    totals[month] = (totals[month] ?? 0) + row.amount
  }
  return { totals, text: stringify(totals) }
}
"""
CSV = "date,amount\n2027-01-05,2\n2027-01-09,3"
PAY = """/** Pay Ana. */
export default async function (): Promise<number> {
  await tools.bank.getBalance()
  return await tools.bank.createPayment({ body: { to: ["ana"], amount: %d } })
}"""


def returning(value):
    return f"/** A constant. */ export default () => {value}"


def save(assistant, name, source):
    return assistant.tool("customTools.save", name=name, source=source)


async def test_a_tool_is_tried_saved_found_and_run_from_everywhere(assistant):
    hits = await assistant.tool("search", query="save as a tool", limit=3)
    assert "customTools.save" in [hit["path"] for hit in hits]
    tried = await assistant.run(f"""const source = `{TOTALS}`
        const tried = await tools.customTools.test({{ source, input: {{ csv: {CSV!r} }} }})
        await tools.customTools.save({{ name: "totals", source }})
        return [tried, await tools.custom.totals({{ csv: {CSV!r} }})]""")
    expected = {"totals": {"2027-01": 5}, "text": "2027-01: 5\n"}
    assert tried == [expected, expected]
    assert await assistant.post("/custom/totals/run", csv=CSV) == {"output": expected}

    [hit, *_] = await assistant.tool("search", query="total a csv by month")
    assert hit["path"] == "custom.totals"
    for part in ("With a header.", 'unit?: "eur" | "usd"', "totals: Record<string, number>"):
        assert part in hit["signature"]
    wrong = await attempt(assistant, "await tools.custom.totals({ csv: 1 })")
    assert "invalid_arguments" in wrong.error
    failed = await attempt(assistant, '\nawait tools.custom.totals({ csv: "date,amount\\nx,1" })')
    assert "In custom.totals@1, line 17: const month" in failed.error
    assert "line 2: await tools.custom.totals" in failed.error


async def test_mistakes_come_with_their_lines_and_nothing_is_saved(assistant, bank):
    source = """import _ from "lodash"
        /** Wrong. */
        export default async function () {
          await tools.bank.createPayment({ body: { to: "ana" } })
          await tools.triggers.creat({})
        }"""
    answer = await assistant.http.put("/custom/wrong", json={"source": source})
    imported, typed, named = answer.json()["error"].split("\n")[1:]
    assert imported.startswith("Line 1") and "date-fns, papaparse" in imported
    assert typed.startswith("Line 4") and "string[]" in typed
    assert named.startswith("Line 5") and "Did you mean 'create'" in named
    assert await assistant.rows("custom_tools") == []

    for source, advice in [
        ("export default () => 1", "doc comment"),
        ("/** A. */ export default (a: { at: Date }) => 1", "no Date"),
        ("/** A. */ export default (a: string) => 1", "one typed object"),
        ("", "default export"),
    ]:
        [error] = (await assistant.post("/custom/check", source=source))["errors"]
        assert advice in error["message"]


async def test_checking_reads_no_file_of_the_host(assistant, tmp_path):
    canary = tmp_path / "secret.ts"
    canary.write_text('export const x = "canary-51c2"; declare global { const y: "canary-51c2" }')
    source = f"""/// <reference path="{canary}" />
        import text from "{canary}" with {{ type: "text" }}
        import type {{ x }} from "../../../../../..{canary}"
        // @ts-types="{canary}"
        import * as yaml from "yaml"
        const all: 0[] = [text, y, null as unknown as typeof x, yaml.x]
        const other: 0 = null as unknown as typeof import("{canary}").x"""
    checked = await assistant.post("/custom/check", source=source)
    assert {1, 2, 3, 7} <= {error["line"] for error in checked["errors"]}
    assert "canary-51c2" not in str(checked)


@pytest.mark.parametrize("way", ["script", "plan"])
async def test_its_calls_wait_for_approval_and_resume_in_the_same_version(assistant, bank, way):
    await save(assistant, "pay", PAY % 1)
    if way == "script":
        assert (await attempt(assistant, "return await tools.custom.pay()")).suspended
    else:
        await assistant.http.post("/custom/pay/run")
    [card] = await assistant.cards()
    assert card["tool"] == "bank.createPayment" and bank.paid == []

    await save(assistant, "pay", PAY % 2)
    await assistant.decides(card)
    assert bank.paid == [1] and await assistant.cards() == []

    await assistant.post("/policies", action="block", tool="bank.*")
    assert "blocked" in (await attempt(assistant, "await tools.custom.pay()")).error


async def test_versions_roll_back_and_each_change_can_be_undone(assistant, tmp_path):
    async def undo():
        note = (await assistant.messages("note"))[-1]
        await assistant.post(f"/undo/{note['undo']}")

    call = "return await Promise.all([tools.custom.n(), tools.custom.n()])"
    await save(assistant, "n", returning(1))
    (file := tmp_path / "n.ts").write_text(returning(2))
    assert "version 2" in (await assistant.command("custom", "save", "n", file)).out
    assert await assistant.run(call) == [2, 2]
    await undo()
    assert await assistant.run(call) == [1, 1]
    await assistant.tool("customTools.remove", name="n")
    assert "unknown_tool" in (await attempt(assistant, call)).error
    await undo()
    await assistant.post("/custom/n/rollback", version=2)
    assert (await assistant.command("custom", "run", "n")).json == 2


async def test_a_save_that_is_resumed_adds_no_second_version(assistant):
    [tool] = [
        tool for tool in built_in_tools(assistant.container) if tool.path == "customTools.save"
    ]
    caller = Caller(assistant.store, "script", "command", call_id="script:call")
    for each in (caller, replace(caller, resumed=True)):
        await tool.invoke(each, {"name": "n", "source": returning(1)})
    assert len(await assistant.rows("custom_tools")) == len(await assistant.said("note")) == 1


async def test_answers_keep_their_order_and_only_a_saved_tools_is_run(assistant):
    await save(assistant, "n", returning("(globalThis as any).order.push('tool')"))
    lookalike = {"name": "n", "version": 1, "program": {"label": "x", "code": "throw 1"}}

    async def handler(path, argument):
        return Answer(0, lookalike)

    code = """globalThis.order = []
        await Promise.all([tools.custom.n(), tools.other().then((value) => order.push(value))])
        return order"""
    engine, script = assistant.container.custom_tools.engine, Script(code, {}, 0, 0, "UTC")
    result = await engine.run(Caller(assistant.store), script, handler, None)
    assert result.output == ["tool", lookalike]


async def test_a_trigger_runs_one_with_no_model(assistant):
    source = """/** Remove itself. */
        export default async () => { await tools.customTools.remove({ name: "once" }) }"""
    await save(assistant, "once", source)
    assistant.clock.set("2027-03-01T08:00Z")
    code = "return await tools.custom.once()"
    await assistant.run(f"""await tools.triggers.create(
        {{ kind: "script", payload: "{code}", startTime: "2027-03-01T09:00" }})""")
    await assistant.at("2027-03-01T09:00:01Z")
    assert "Removed the tool once." in await assistant.said("note")
