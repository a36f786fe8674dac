import asyncio

import pytest
from playwright.async_api import expect

from gofer.services.base.logs import log
from tests.fakes.model import KEY, Stream, after, ask, relay, say, script
from tests.harness import TOKEN

pytestmark = pytest.mark.slow


async def test_two_jobs_one_answer_and_a_reminder_after_a_restart(
    assistant, model, page, type_in, accessible
):
    assistant.clock.set("2027-07-01T07:00Z")
    gate = asyncio.Event()
    remind = "await tools.triggers.create({ payload: 'Stretch', startTime: '2027-07-01T09:00' })"
    model.gofer(say("On it.", ask("Reminders", "At nine"), ask("Sums", "Add")), relay)
    model.agent("Reminders", script(f"{remind}; finalAnswer('Set for **nine**')"))
    model.agent("Sums", after(gate, script("finalAnswer(`${40 + 2}`)")))

    await type_in("Remind me at nine, and add 40 and 2")
    await expect(page.get_by_role("button", name="Stop Sums")).to_be_visible()
    gate.set()
    answer = page.locator("[data-kind=reply]").nth(1)
    await expect(answer).to_contain_text("Set for nine | 42")
    await answer.get_by_text("What the agents did").click()
    await expect(answer.locator(".call")).to_contain_text("triggers.create")
    await expect(answer).to_contain_text("Nothing ran")
    await accessible()

    for name in ("Reminders", "Settings", "Chat"):
        await page.get_by_role("link", name=name).click()
        await accessible()
    await assistant.restart()
    await assistant.at("2027-07-01T08:00Z")  # It is nine in the browser's zone.
    await expect(page.locator("[data-kind=reminder]")).to_contain_text("Stretch")


@pytest.mark.settings(model_api_key=None)
async def test_with_no_key_the_page_takes_one(page):
    await page.get_by_label("Model key").fill("sk-wrong")
    await page.get_by_role("button", name="Save key").click()
    await expect(page.get_by_role("alert")).to_contain_text("refused")
    await page.get_by_label("Model key").fill(KEY)
    await page.get_by_role("button", name="Save key").click()
    await expect(page.get_by_label("Model key")).to_be_hidden()


async def test_the_box_keeps_its_text_when_sending_fails(assistant, model, page, type_in):
    await assistant.stop()
    await type_in("Hello")
    await expect(page.get_by_role("alert")).to_contain_text("can’t be reached")
    await expect(page.get_by_role("textbox", name="Message")).to_have_value("Hello")

    await assistant.start()
    model.gofer(say("Back again"))
    await page.keyboard.press("Enter")
    await expect(page.locator("[data-kind=reply]")).to_contain_text("Back again")


async def test_enter_that_accepts_a_candidate_sends_nothing(assistant, model, page):
    box = page.get_by_role("textbox", name="Message")
    await box.fill("日本")
    await box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    await box.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    await box.press_sequentially("語")
    model.gofer(say("はい"))
    await box.press("Enter")
    await expect(page.locator("[data-kind=reply]")).to_contain_text("はい")
    assert await assistant.said("message") == ["日本語"]


async def test_a_streaming_reply_leaves_the_reader_where_they_scrolled(model, page, type_in):
    gate = asyncio.Event()
    lines = "".join(f"line {n}\n\n" for n in range(60))
    model.gofer(Stream([{"content": lines}, gate, {"content": f"{lines}The end"}]))
    await type_in("Tell me a lot")
    await expect(page.get_by_text("line 59")).to_be_in_viewport()
    view = page.get_by_role("log")
    await view.hover()
    await page.mouse.wheel(0, -100)
    await expect(page.get_by_role("button", name="Jump to latest")).to_be_visible()

    gate.set()
    await expect(page.locator("[data-kind=reply]")).to_contain_text("The end")
    await expect(page.get_by_text("line 50").first).to_be_in_viewport()
    await page.get_by_role("button", name="Jump to latest").click()
    await expect(page.get_by_text("The end")).to_be_in_viewport()


async def test_history_is_paged_as_you_scroll(assistant, page):
    await assistant.store.write(
        lambda tx: [log.append(tx, None, "reply", f"#{n}#") for n in range(70)]
    )
    await page.reload()
    await expect(page.get_by_text("#69#")).to_be_in_viewport()
    await expect(page.get_by_text("#0#")).to_have_count(0)
    await page.get_by_role("log").hover()
    await page.mouse.wheel(0, -100_000)
    await expect(page.get_by_text("#0#")).to_have_count(1)


async def test_a_reply_can_run_and_load_nothing(model, page, type_in):
    model.gofer(say(f"![x]({model.url}/p) <img src=x onerror=alert(1)> [a](javascript:alert(1))"))
    await type_in("Hi")
    reply = page.locator("[data-kind=reply] .markdown")
    await expect(reply).to_contain_text("<img src=x")
    await expect(reply.locator("img, a")).to_have_count(0)


async def test_signing_out_and_in_again_with_the_token(page, accessible):
    await page.get_by_role("link", name="Settings").click()
    await page.get_by_role("button", name="Sign out").click()
    await page.get_by_label("Access token").fill(TOKEN)
    await accessible()
    await page.get_by_role("button", name="Sign in").click()
    await expect(page.get_by_role("heading", name="Set up Gofer")).to_be_visible()
    await accessible()
