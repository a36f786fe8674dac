import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

from tests.harness import TOKEN
from tests.programs import program

expect.set_options(timeout=20_000)


@pytest.fixture
async def page(assistant):
    """Chromium, signed in by the link. A script error on the page fails the test."""
    chromium = program("chromium", "chromium-browser", "google-chrome")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        opened = await browser.new_page(timezone_id="Europe/Lisbon", locale="en-GB")
        errors = []
        opened.on("pageerror", lambda error: errors.append(error))
        await opened.goto(f"{assistant.url}/login?token={TOKEN}")
        await expect(opened.get_by_role("textbox", name="Message")).to_be_visible()
        yield opened
        await browser.close()
    assert not errors


@pytest.fixture
def type_in(page):
    async def send(text):
        await page.get_by_role("textbox", name="Message").fill(text)
        await page.keyboard.press("Enter")

    return send


@pytest.fixture
def accessible(page):
    async def check():
        for scheme in ("dark", "light"):
            await page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            results = await Axe().run(page)
            assert results.violations_count == 0, results.generate_report()

    return check
