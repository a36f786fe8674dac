from contextlib import asynccontextmanager

import httpx2
import pytest
from fastapi import FastAPI
from playwright.async_api import async_playwright, expect

import gofer
from gofer.server.http.lifecycle import sole_server
from tests.fakes.model import KEY, say
from tests.harness import served
from tests.programs import program


@gofer.tool(effect="read")
async def who(me: gofer.Gofer) -> str | None:
    return await me.user()


async def identify(request):
    return request.cookies.get("user")


def host_of(home, **settings):
    app, assistant = FastAPI(), gofer.Gofer(home, embeddings=False, **settings)
    assistant.add_tools("host", who)
    assistant.mount(app, "/assistant", identify=identify)
    return app


@asynccontextmanager
async def started(app):
    async with app.router.lifespan_context(app), served(app) as address:
        yield address


async def test_the_hosts_users_are_its_people(home):
    async with started(host_of(home)) as address, httpx2.AsyncClient() as http:
        url, body = (
            f"{address}/assistant/api/v1/execute",
            {"id": "a", "code": "return tools.host.who()"},
        )
        assert (await http.post(url, json=body)).status_code == 401
        for user in ("ana", "ben"):
            answer = await http.post(url, json=body, headers={"Cookie": f"user={user}"})
            assert answer.json()["output"] == user


async def test_it_is_refused_beside_dbos(assistant, tmp_path):
    with pytest.raises(gofer.GoferError, match="already runs DBOS"):
        host_of(tmp_path / "other")


@pytest.mark.sqlite
async def test_it_is_refused_if_another_gofer_holds_the_folder(home, container):
    with sole_server(container), pytest.raises(gofer.GoferError, match="already running"):
        async with started(host_of(home)):
            pass


@pytest.mark.slow
async def test_the_chat_works_under_the_prefix(home, model):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    model.gofer(say("Hello, Ana."))
    app = host_of(home, model_base_url=model.url, model_api_key=KEY)
    async with started(app) as address, async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page, failed = await browser.new_page(), []
        page.on("response", lambda answer: answer.status >= 400 and failed.append(answer.url))
        await page.context.add_cookies([{"name": "user", "value": "ana", "url": address}])
        await page.goto(f"{address}/assistant")
        await page.get_by_role("textbox", name="Message").fill("Hi")
        await page.keyboard.press("Enter")
        await expect(page.get_by_text("Hello, Ana.").first).to_be_visible(timeout=20_000)
        await browser.close()
    assert failed == []
