"""MCP Apps, with a view that is built on the extension's own package."""

import re
import shlex
import sys

import pytest
from playwright.async_api import expect

from gofer.services.base.outbound import addresses
from gofer.services.extensions.mcp_apps import frame
from tests import apis
from tests.fakes import mcp_app
from tests.programs import npm_install

pytestmark = pytest.mark.slow
VIEW = """<!DOCTYPE html>
<body style="margin: 0; display: flow-root; height: 300px; font-family: sans-serif">
<h1></h1><output></output><p id="theme"></p>
<button id="bump">Bump</button><button id="show">Show</button>
<button id="say">Say</button><button id="link">Link</button>
<script type="module">
%s
const $ = (query) => document.querySelector(query);
const app = new TheApp({ name: "Tally", version: "1" });
const total = (result) => $("output").value = `Total ${result.structuredContent.total}`;
const themed = ({ theme }) => $("#theme").textContent = theme;
app.ontoolinput = (input) => $("h1").textContent = input.arguments.title;
app.ontoolresult = total;
app.onhostcontextchanged = themed;
$("#bump").onclick = () => app.callServerTool({ name: "bump", arguments: { by: 2 } }).then(total);
$("#show").onclick = () => app.callServerTool({ name: "show", arguments: { title: "" } })
    .catch((error) => $("output").value = error.message);
$("#say").onclick = () =>
    app.sendMessage({ role: "user", content: [{ type: "text", text: "Reset it" }] });
$("#link").onclick = () => app.openLink({ url: "https://tally.example/help" });
await app.connect();
themed(app.getHostContext());
</script>"""
REACHING = """async (url) => {
    const tries = [() => fetch(url, { mode: "no-cors" }), () => top.document.title,
        () => parent.document.title, () => document.cookie, () => top.location.href = url,
        () => open(url).name];
    const ends = await Promise.allSettled(tries.map(async (one) => await one()));
    return [origin, ...new Set(ends.map((end) => end.status))];
}"""


async def view_html(folder):
    await npm_install(folder, "@modelcontextprotocol/ext-apps@2.2.0", "--legacy-peer-deps")
    package = folder / "node_modules/@modelcontextprotocol/ext-apps"
    library = (package / "dist/src/app-with-deps.js").read_text()
    inner, exports = library.rsplit("export", 1)
    name = re.search(r"([\w$]+) as App\b", exports)[1]
    return VIEW % f"const TheApp = (() => {{ {inner}; return {name} }})();"


async def test_a_view_shows_its_result_and_acts_only_through_the_toolbox(assistant, page, tmp_path):
    (html := tmp_path / "view.html").write_text(await view_html(tmp_path))
    program = shlex.join([sys.executable, "-P", mcp_app.__file__, str(html), assistant.url])
    await assistant.post("/sources", kind="mcp", name="tally", location=program)
    found = await assistant.run(
        "return await tools.search({ query: 'add to the tally', limit: 50 })"
    )
    assert [t["path"] for t in found if t["path"].startswith("tally")] == ["tally.show"]
    assert "no tool" in (await apis.attempt(assistant, "await tools.tally.bump({ by: 1 })")).error

    # The card makes this script replay its first call.
    await assistant.post("/policies", action="ask", tool="triggers.list")
    code = """const { declared } = await tools.tally.show({ title: "Votes" })
        await tools.triggers.list({}); if (!declared) throw new Error("undeclared")"""
    await apis.attempt(assistant, code)
    await assistant.decides(*await assistant.cards())
    assert await assistant.said("view", "note") == ["tally: show", "The script finished."]

    outer = page.locator("figure iframe")
    await page.locator("figure").scroll_into_view_if_needed()
    view = outer.content_frame.locator("iframe").content_frame
    await expect(view.get_by_role("heading")).to_have_text("Votes")
    await expect(view.get_by_text("Total 0")).to_be_visible()
    await expect(outer).to_have_css("height", "300px")
    await expect(view.locator("#theme")).to_have_text("light")
    await page.emulate_media(color_scheme="dark")
    await expect(view.locator("#theme")).to_have_text("dark")

    await view.get_by_role("button", name="Show").click()
    await expect(view.get_by_text("that a view may call")).to_be_visible()
    await view.get_by_role("button", name="Bump").click()
    await page.get_by_role("button", name="Approve", exact=True).click()
    await expect(view.get_by_text("Total 2")).to_be_visible()

    await view.get_by_role("button", name="Say").click()
    await expect(page.get_by_role("textbox", name="Message")).to_have_value("Reset it")
    await view.get_by_role("button", name="Link").click()
    await expect(page.get_by_role("link", name="Open tally.example")).to_be_visible()
    assert (await assistant.said("message"), len(page.context.pages)) == ([], 1)
    await page.screenshot(path=tmp_path / "view.png")

    inner, health = page.frames[-1], f"{assistant.url}/api/v1/health"
    assert await inner.evaluate(REACHING, health) == ["null", "rejected"]
    async with page.expect_console_message(lambda message: "frame-src" in message.text):
        await inner.evaluate("(url) => { location.href = url }", health)


async def test_a_view_is_granted_only_public_origins_that_are_not_gofers(monkeypatch):
    async def resolve(url):
        return ["10.0.0.7" if url.host == "printer.example" else "93.184.216.34"]

    monkeypatch.setattr(addresses, "resolve", resolve)
    good = ["https://cdn.example", "wss://live.example:8443", "https://*.tiles.example"]
    bad = ["*", "https:", "http://cdn.example", "https://10.0.0.7", "https://printer.example", 7]
    bad += ["https://gofer.acme.example", "https://*.acme.example", "https://a.localhost"]
    bad += ["https://cdn.example; script-src *", "'unsafe-eval'", "https://*.com"]
    granted = await frame.granted({"connectDomains": good + bad}, ["gofer.acme.example"])
    assert granted["connectDomains"] == good
    assert "connect-src 'none'" in frame.policy(await frame.granted(None, []))


async def test_the_page_can_be_installed_as_a_window(page):
    session = await page.context.new_cdp_session(page)
    manifest = await session.send("Page.getAppManifest")
    assert (manifest["errors"], manifest["manifest"]["display"]) == ([], "kStandalone")
    faults = (await session.send("Page.getInstallabilityErrors"))["installabilityErrors"]
    assert {fault["errorId"] for fault in faults} <= {"in-incognito"}
    for icon in manifest["manifest"]["icons"]:
        assert (await page.request.get(icon["url"])).ok
