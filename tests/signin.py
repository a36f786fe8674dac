"""What the tests of sign-in and of MCP sources share."""

from contextlib import asynccontextmanager

import httpx2

from tests.harness import served


@asynccontextmanager
async def serving(fake):
    async with served(fake) as fake.url:
        yield fake


def add(assistant, kind, location, **options):
    return assistant.container.sources.add(assistant.store, kind, "src", location, options)


def enter(assistant, **body):
    return assistant.http.put("/sources/src/sign-in", json=body)


async def sign_in(assistant, **body):
    response = await enter(assistant, **body)
    assert response.is_success, response.text
    return response.json()


async def status(assistant):
    [source] = await assistant.rows("sources")
    return await assistant.store.read(assistant.container.sign_ins.status, source)


async def visit(url):
    """Where a browser is sent next."""
    async with httpx2.AsyncClient() as browser:
        response = await browser.get(url)
    assert response.is_redirect, response.text
    return response.headers["location"]


def failure(assistant, call):
    caught = "catch (e) { return { code: e.code, message: e.message } }"
    return assistant.run(f"try {{ await tools.src.{call} }} {caught}")


def name_origin(assistant, url):
    """As GOFER_PRIVATE_ORIGINS does, without the time that a restart takes."""
    assistant.settings["private_origins"] = url
    assistant.container.settings.private_origins = assistant.container.sources.private_origins = [
        url
    ]
