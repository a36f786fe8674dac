"""Every tab of a sign-in ends with it, and leaves nothing for the next person."""

import pytest
from playwright.async_api import expect

from gofer.services.core.chat import conversation
from tests.fakes.locked_api import LockedApi
from tests.harness import TOKEN
from tests.signin import serving

pytestmark = pytest.mark.slow
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Version/17.5 Safari/604.1"
STORED = "Object.entries(localStorage).filter(([key]) => key.startsWith('gofer.'))"


def message_box(tab):
    return tab.get_by_role("textbox", name="Message")


def sign_in_page(tab):
    return tab.get_by_role("heading", name="Sign in to Gofer")


@pytest.fixture
async def tabs(assistant, browser):
    """Two of the owner's in one browser. The first shows the chat, with a draft."""
    context = await browser.new_context()
    await assistant.store.write(conversation.show, "reply", "Owner's secret")
    first, second = [await context.new_page() for _ in range(2)]
    await first.goto(f"{assistant.url}/login?token={TOKEN}")
    await message_box(first).fill("Owner's draft")
    await expect(first.get_by_text("Owner's secret").first).to_be_visible()
    await second.goto(f"{assistant.url}/#/settings")
    return first, second


async def is_anas_alone(assistant, ana, tab):
    await assistant.store.write(conversation.show, "reply", "Owner's later secret")
    await assistant.store.db.of(ana["id"]).write(conversation.show, "reply", "Hello, Ana")
    await expect(tab.get_by_text("Hello, Ana").first).to_be_visible()
    await expect(message_box(tab)).to_have_value("")
    return "Owner" not in f"{await tab.content()} {await tab.evaluate(STORED)}"


async def test_signing_out_in_one_tab_empties_the_other_and_the_storage(assistant, tabs):
    first, second = tabs
    await second.get_by_text("Dark", exact=True).click()
    await second.get_by_role("button", name="Sign out", exact=True).click()
    for tab in tabs:
        await expect(sign_in_page(tab)).to_be_visible()
    # Only a function is evaluated just once. The page's policy would refuse a second evaluation.
    await first.wait_for_function(
        "() => performance.getEntriesByType('navigation')[0].type == 'reload'"
    )
    assert await first.evaluate(STORED) == [["gofer.theme", '"dark"']]

    ana = await assistant.post("/people", name="Ana")
    await second.goto(ana["link"])
    await second.get_by_role("button", name="Use this invitation").click()
    assert await is_anas_alone(assistant, ana, second)
    assert "Owner" not in await first.content()


@pytest.mark.parametrize("stream", ["open", "down"])
async def test_another_person_signing_in_ends_the_owners_tab(assistant, tabs, stream):
    first, second = tabs
    if stream == "down":
        await first.route("**/events?*", lambda route: None)  # The stream never answers.
        await first.reload()
        await expect(message_box(first)).to_have_value("Owner's draft")
    await first.evaluate("window.isOwners = true")
    ana = await assistant.post("/people", name="Ana")
    await second.goto(ana["link"])
    await expect(second.get_by_text("This browser is signed in already")).to_be_visible()
    await second.get_by_role("button", name="Use this invitation").click()
    assert await is_anas_alone(assistant, ana, second)
    await first.wait_for_function("() => !window.isOwners && document.querySelector('textarea')")
    await expect(message_box(first)).to_have_value("")
    await expect(first.get_by_text("Owner's secret")).to_have_count(0)
    await message_box(second).fill("Ana's draft")
    await second.reload()
    await expect(message_box(second)).to_have_value("Ana's draft")


async def test_a_lost_phone_is_signed_out_from_settings(assistant, page, accessible):
    await page.get_by_role("link", name="Settings").click()
    await page.get_by_text("Sign in another device").click()
    await page.get_by_role("button", name="Show the code").click()
    link = await page.locator("pre").inner_text()
    phone = await page.context.browser.new_page(user_agent=IPHONE)
    await phone.goto(link)
    await phone.get_by_role("button", name="Use this invitation").click()
    await message_box(phone).fill("Half a thought")

    await expect(page.get_by_text("Last used: Today")).to_be_visible()
    await accessible()
    await page.get_by_role("button", name="Sign out Safari on iPhone").click()
    await expect(sign_in_page(phone)).to_be_visible()
    await phone.wait_for_function(f"() => !{STORED}.length")
    await phone.goto(link)
    await phone.get_by_role("button", name="Use this invitation").click()
    await expect(phone.get_by_text("That link is used or too old.")).to_be_visible()
    await phone.get_by_role("link", name="Sign in another way").click()
    await expect(phone.get_by_label("Access token")).to_be_visible()


async def test_an_admin_makes_a_new_link_and_the_member_sees_that(assistant, page):
    await assistant.http.post("/session", json=await assistant.post("/people", name="Ana"))
    await assistant.http.delete("/session")
    await page.goto(f"{assistant.url}/#/people")
    await page.get_by_role("button", name="New link for Ana").click()
    await page.get_by_role("dialog").get_by_role("button", name="New link").click()
    hers = await page.context.browser.new_page()
    await hers.goto(await page.locator("pre").inner_text())
    await hers.get_by_role("button", name="Use this invitation").click()
    await hers.get_by_role("link", name="Settings").click()
    await expect(hers.get_by_text("Owner made a link that signs in as you.")).to_be_visible()


async def test_a_sources_row_signs_in_to_its_own_host_and_out(assistant, page, accessible):
    async with serving(LockedApi()) as first, serving(LockedApi()) as second:
        for scope, api in {"A": first, "B": second}.items():
            api.is_description_locked = True
            api.accepts = lambda request: request.headers.get("authorization") == "Bearer right"
            await assistant.post("/workspaces", name=scope)
            source = dict(kind="openapi", name="crm", location=f"{api.url}/openapi.json")
            await assistant.post(f"/sources?scope={scope}", **source, own_sign_in=True)
        await assistant.http.patch("/people/owner", json={"workspaces": ["A"]})
        await page.goto(f"{assistant.url}/#/connections")
        await page.reload()
        row = page.get_by_role("listitem").filter(has_text="from B")
        await row.get_by_role("button", name="Sign in to crm").click()
        await expect(row.get_by_text(f"Sent only to {second.url}")).to_be_visible()
        for key, tag in {"wrong": "sign-in refused", "right": "signed in"}.items():
            await row.locator("input[name=secret]").fill(key)
            await row.get_by_role("button", name="Sign in", exact=True).click()
            await expect(row.get_by_text(tag, exact=True)).to_be_visible()
        await accessible()
        assert ("Bearer" in first.seen(), "Bearer right" in second.seen()) == (False, True)
        await row.get_by_role("button", name="Sign out of crm").click()
        await page.get_by_role("dialog").get_by_role("button", name="Sign out").click()
        await expect(row.get_by_text("needs a sign-in")).to_be_visible()
