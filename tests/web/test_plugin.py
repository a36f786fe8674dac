import subprocess
from pathlib import Path

import pytest
from playwright.async_api import expect
from starlette.responses import PlainTextResponse

import gofer
from tests.apis import attempt
from tests.databases import URLS
from tests.descriptions import Recorder
from tests.harness import served
from tests.people import join
from tests.programs import program

pytestmark = [pytest.mark.slow, pytest.mark.settings(plugins="notes")]
EXAMPLE = Path(__file__).parents[2] / "examples/plugin"


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    """The example plugin, from its wheel, in a folder of its own."""
    uv, folder = program("uv"), tmp_path_factory.mktemp("plugin")
    subprocess.run([uv, "build", "--quiet", "--wheel", "-o", folder, EXAMPLE], check=True)
    target = ["--no-index", "--target", folder / "site"]
    subprocess.run([uv, "pip", "install", "--quiet", *target, *folder.glob("*.whl")], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "site")
        yield


async def test_its_page_tools_routes_and_methods_share_one_persons_notes(
    assistant, page, accessible
):
    from gofer_notes.notes import Notes

    await assistant.run('await tools.notes.add({ text: "Buy tea" })')
    await page.get_by_role("link", name="Notes").click()
    await expect(page.get_by_text("Buy tea")).to_be_visible()
    await page.get_by_role("textbox", name="Note").fill("Call Ana")
    await page.get_by_role("button", name="Add note").click()
    await expect(page.get_by_text("Call Ana")).to_be_visible()
    await page.reload()
    await expect(page.get_by_text("Call Ana")).to_be_visible()
    await accessible()

    assert await (await join(assistant, "Ben")).get("/notes") == []
    home = assistant.container.home
    async with gofer.Gofer(home, database_url=URLS.get(home), plugins=["notes"]) as g:
        assert await g.plugin(Notes).read() == ["Buy tea", "Call Ana"]


async def test_its_buttons_act_once_on_a_double_tap_unless_they_opt_out(page):
    await page.get_by_role("link", name="Notes").click()
    await expect(page.get_by_role("button", name="Add note")).to_be_visible()
    await page.locator("main form").evaluate("""(form) => {
        window.acted = []
        form.innerHTML = "<button>Pay</button><button data-instant>Next</button>"
        form.onsubmit = (event) => (acted.push(event.submitter.textContent), false)
    }""")
    for name in ("Pay", "Next"):
        await page.get_by_role("button", name=name).dblclick()
    assert await page.evaluate("acted") == ["Pay", "Next", "Next"]


async def test_its_source_signs_in_from_its_provider_and_outlives_it(assistant):
    words = Recorder(answers={"/": PlainTextResponse("gofer: one who runs errands")})
    async with served(words) as address:
        await assistant.post("/sources", kind="glossary", name="words", location=address)
        me = gofer.Gofer.over(assistant.container, "owner")
        await me.sources.sign_in("words", "bearer", "open-sesame", provider="memory")
        await assistant.post("/sources/words/refresh")
    assert words.seen[-1].headers["authorization"] == "Bearer open-sesame"
    code = 'return tools.words.define({ word: "gofer" })'
    assert await assistant.run(code) == "one who runs errands"

    await assistant.restart(plugins="")
    assert "that plugin is now off" in (await attempt(assistant, code)).error
    (await assistant.http.delete("/sources/words")).raise_for_status()
