"""What the person typed or picked is never lost without a word."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.fakes.model import after, refuse, say
from tests.harness import eventually

pytestmark = pytest.mark.slow


def box(tab):
    return tab.get_by_role("textbox", name="Message")


def file(name, size=5):
    return {"name": name, "mimeType": "text/plain", "buffer": b"x" * size}


async def test_retry_answers_a_failed_message_once(assistant, model, page, type_in, accessible):
    model.gofer(refuse(401, "No"), say("Here it is."))
    await type_in("Hello")
    retry = page.get_by_role("button", name="Retry")
    await expect(retry).to_be_enabled()
    await accessible()
    await retry.dblclick()
    await expect(page.locator("[data-kind=reply]")).to_contain_text("Here it is.")
    await expect(retry).to_have_count(0)
    assert await assistant.said("message") == ["Hello"]


async def test_a_hanging_model_gives_a_notice_and_a_stop_that_outlasts_a_reload(
    model, page, type_in, accessible
):
    model.gofer(after(asyncio.Event(), say("Never")), say("Second answer"))
    await type_in("One")
    await eventually(lambda: model.requests)
    await type_in("Two")
    await expect(box(page)).to_have_value("")
    await page.clock.install()
    await page.reload()
    stop = page.get_by_role("button", name="Stop")
    await expect(stop).to_be_visible()
    await page.clock.fast_forward(19_000)
    await expect(page.get_by_text("taking longer than usual")).to_be_visible(timeout=5000)
    await accessible()
    await stop.click()
    await expect(page.locator("[data-kind=error]")).to_contain_text("Stopped")
    await expect(page.locator("[data-kind=reply]")).to_contain_text("Second answer")
    await expect(stop).to_have_count(0)


async def test_text_typed_in_one_tab_outlasts_a_send_in_another(model, page, new_tab):
    model.otherwise = say("Hi")
    earlier = await new_tab()
    await box(page).fill("Half a thought")
    for other in (earlier, await new_tab()):
        await box(other).fill("Hello")
        await box(other).press("Enter")
        await expect(box(other)).to_have_value("")
        await page.reload()
        await expect(box(page)).to_have_value("Half a thought")

    await page.close(run_before_unload=True)
    await expect(box(await new_tab())).to_have_value("Half a thought")


async def test_a_file_that_is_too_large_leaves_an_error_that_stays(page, tmp_path):
    picker = page.get_by_label("Attach files")
    (big := tmp_path / "big.txt").write_bytes(b"x" * 21_000_000)
    (small := tmp_path / "small.txt").write_text("small")
    await picker.set_input_files([big, small])
    await expect(page.get_by_role("button", name="Remove small.txt")).to_be_visible()
    await picker.set_input_files([file("more.txt")])
    await expect(page.get_by_role("button", name="Remove more.txt")).to_be_visible()
    await expect(page.get_by_role("alert")).to_contain_text(
        "big.txt was not attached. It is over 20 MB"
    )
    await page.get_by_role("button", name="Dismiss").click()
    await expect(page.get_by_role("alert")).to_have_count(0)


async def test_attaching_and_removing_fifty_files_blocks_nothing(assistant, page):
    picker, removers = page.get_by_label("Attach files"), page.locator(".pending button")
    await picker.set_input_files([file(f"{n}.txt", n + 1) for n in range(50)])
    await expect(removers).to_have_count(50)
    await removers.evaluate_all("(buttons) => buttons.forEach((button) => button.click())")
    await picker.set_input_files([file("last.txt")])
    await expect(page.get_by_role("button", name="Remove last.txt")).to_be_visible()

    async def only_the_last_is_kept():
        return [row.name for row in await assistant.rows("attachments")] == ["last.txt"]

    await eventually(only_the_last_is_kept)


async def test_a_page_in_view_confirms_what_it_shows(assistant, model, page, type_in):
    model.gofer(say("Hi"))
    confirmed = []
    page.on("request", lambda r: r.url.endswith("/presence") and confirmed.append(r.post_data_json))
    await type_in("Hello")
    [reply] = await eventually(lambda: assistant.messages("reply"))
    await eventually(lambda: {"looking": True, "seen": reply["id"]} in confirmed)
