import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.slow


async def test_facts_search_forgetting_and_activity(assistant, model, page, accessible):
    model.delegates("await tools.triggers.list(); finalAnswer('Noted.')")
    await assistant.hears("The safe's code is quokka")

    await page.get_by_role("link", name="Activity").click()
    await page.get_by_text("Do it.").click()
    await expect(page.locator(".run .call")).to_contain_text("triggers.list")
    await page.get_by_label("Daily cap").fill("2.50")
    await page.get_by_role("button", name="Save caps").click()
    await expect(page.get_by_text("of $2.50")).to_be_visible()
    await accessible()

    await page.get_by_role("link", name="Memory").click()
    await page.get_by_label("New fact").fill("I cycle")
    await page.get_by_role("button", name="Add fact").click()
    await page.get_by_role("button", name="Edit: I cycle").click()
    await page.get_by_label("Fact", exact=True).fill("I walk")
    await page.get_by_role("button", name="Save fact").click()
    await expect(page.get_by_role("button", name="Delete: I walk")).to_be_visible()
    await page.get_by_label("Words", exact=True).fill("safe codes")
    await page.get_by_role("button", name="Search").click()
    await expect(page.locator(".hits")).to_contain_text("quokka")
    await page.get_by_label("Text to forget").fill("quokka")
    await page.get_by_role("button", name="Find matches").click()
    await expect(page.get_by_role("button", name="Forget for good")).to_be_visible()
    await accessible()
    await page.get_by_role("button", name="Forget for good").click()
    await expect(page.get_by_text("Forgotten.")).to_be_visible()
    await expect(page.locator("main")).not_to_contain_text("code is quokka")
    await page.get_by_role("link", name="Chat").click()
    await expect(page.locator("[data-kind=reply]")).to_have_count(1)
    await expect(page.locator("[data-kind=message]")).to_have_count(0)


async def test_a_calendar_file_is_imported_on_the_page(page, accessible):
    lines = ["VCALENDAR", "VEVENT\nUID:1\nSUMMARY:Tea\nDTSTART:20990101T100000Z\nEND:VEVENT"]
    data = "".join(f"BEGIN:{line}\n" for line in lines) + "END:VCALENDAR\n"
    await page.get_by_role("link", name="Reminders").click()
    await page.locator("details.fold summary").click()
    file = {"name": "a.ics", "mimeType": "text/calendar", "buffer": data.encode()}
    await page.locator("input[type=file]").set_input_files(file)
    await expect(page.locator(".triggers")).to_contain_text("Tea")
    await accessible()
