import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.slow
SALES = "Date;Amount\r\n2027-01-05;1,50\r\n2027-01-20;2\r\n2027-02-01;1.000,25\r\n"
TOTAL = """const { rows } = await tools.files.readTable({ path: "attached/sales.csv" })
const totals: Record<string, number> = {}
for (const row of rows) {
  const month = row.Date.slice(0, 7)
  totals[month] = (totals[month] ?? 0) + Number(row.Amount.replaceAll(".", "").replace(",", "."))
}
const content = Object.entries(totals).join("\\n")
await tools.files.write({ path: "totals.csv", content, purpose: "Totals by month" })
await tools.files.share({ path: "totals.csv" })"""
TOOL = f"/** Total sales by month. */\nexport default async function (): Promise<void> {{{TOTAL}}}"
TODAY = datetime.now(UTC).date()
MONDAY = TODAY + timedelta(days=14 - TODAY.weekday())  # It comes before the sign-in lapses.
SAVED = json.dumps({"name": "totals", "source": TOOL})


async def test_a_csv_is_totalled_saved_as_a_tool_and_run_each_monday(
    assistant, model, page, type_in, accessible
):
    file = {"name": "sales.csv", "mimeType": "text/csv", "buffer": SALES.encode("utf-8-sig")}
    await page.get_by_label("Attach files").set_input_files(file)
    await expect(page.get_by_role("button", name="Remove sales.csv")).to_be_visible()
    steps = {
        "Total the attached CSV by month": TOTAL,
        "Save that as a tool": f"await tools.customTools.save({SAVED})",
        "Run it every Monday": f"""await tools.triggers.create({{ kind: "script", title: "Totals",
            payload: "await tools.custom.totals()", startTime: "{MONDAY}T09:00",
            recurrenceRule: "FREQ=WEEKLY;BYDAY=MO" }})""",
    }
    for number, (message, code) in enumerate(steps.items()):
        model.delegates(f"{code}\nfinalAnswer('Finished {number}')")
        await type_in(message)
        await expect(page.get_by_text(f"Finished {number}")).to_be_visible()
    await assistant.settled()

    calls = len(model.requests)
    await assistant.at(f"{MONDAY}T09:00Z")
    results = page.get_by_role("link", name="totals.csv")
    await expect(results).to_have_count(2)
    async with page.expect_download() as download:
        await results.last.click()
    assert Path(await (await download.value).path()).read_text() == "2027-01,3.5\n2027-02,1000.25"
    assert len(model.requests) == calls
    await accessible()
