"""What saving code as a tool adds to the cost of running it."""

import asyncio
import statistics
from collections.abc import AsyncIterator
from functools import partial

from benchmarks.common import Figure, gofer, ratio, timed
from tests.harness import Assistant

CSV = 'import Papa from "papaparse"\n'
TOTAL = """const csv = Array.from({ length: 500 }, (_, n) => `${n % 12},${n}`).join("\\n")
const totals: Record<string, number> = {}
for (const [month, amount] of Papa.parse<string[]>(csv).data) {
  totals[month] = (totals[month] ?? 0) + Number(amount)
}
return { totals, triggers: await tools.triggers.list() }"""
CASES = {"that totals a CSV and makes a call": (CSV, TOTAL), "that does nothing": ("", "return 1")}


async def measure() -> AsyncIterator[Figure]:
    async with gofer(Assistant) as (assistant, _):
        sandbox = assistant.container.sandbox

        async def run(code: str, waiting: bool) -> float:
            if waiting:
                with sandbox.expecting("UTC"):
                    await sandbox.ready()
            await asyncio.sleep(0.05)
            return await timed(partial(assistant.run, code))

        for name, (imports, body) in CASES.items():
            source = f"{imports}/** Measured. */\nexport default async function () {{\n{body}\n}}"
            await assistant.tool("customTools.save", name="measured", source=source)
            codes = "return await tools.custom.measured()", imports + body
            for start, waiting in [("in a new process", False), ("in a waiting one", True)]:
                pairs = [[await run(code, waiting) for code in codes] for _ in range(15)]
                saved, plain = map(statistics.median, zip(*pairs, strict=True))
                yield ratio(f"A saved tool {name}, to its script, {start}", saved, plain, 1.5)
