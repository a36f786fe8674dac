import asyncio
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import httpx2
import pytest

from tests.programs import npm_install, program

pytestmark = pytest.mark.slow


@pytest.fixture
async def provider(assistant, tmp_path):
    await npm_install(tmp_path, "oidc-provider@9.16.1")
    script = shutil.copy(Path(__file__).parents[1] / "fakes/openid.mjs", tmp_path)
    process = await asyncio.create_subprocess_exec(
        program("node"), script, f"{assistant.url}/openid/callback", stdout=asyncio.subprocess.PIPE
    )
    await asyncio.wait_for(process.stdout.readuntil(b"Issuer: "), 60)
    issuer = (await process.stdout.readline()).decode().strip()
    client = {"oidc_client_id": "gofer", "oidc_client_secret": "a b:c+%20"}
    await assistant.restart(oidc_issuer=issuer, oidc_domains="staff.example", **client)
    yield issuer
    process.kill()
    await process.wait()


async def sign_in(assistant, login, *, same_browser=True):
    """Whether Gofer then takes them for an admin, or else the problem that it shows."""
    async with httpx2.AsyncClient(follow_redirects=True, timeout=30) as browser:
        page = await browser.get(f"{assistant.url}/openid")
        if not same_browser:
            del browser.cookies["openid_flow"]
        for prompt in ("login", "consent"):
            form = {"prompt": prompt, "login": login, "password": "-"}
            page = await browser.post(re.search('action="(.*?)"', page.text)[1], data=form)
        status = await browser.get(f"{assistant.url}/api/v1/status")
        return (
            status.json()["is_admin"]
            if status.is_success
            else unquote(page.history[-1].headers["location"])
        )


async def test_who_may_come_in_through_a_real_provider(assistant, provider):
    boss = await assistant.post("/people", name="Boss", role="admin", email="Boss@else.example")
    assert "no verified address" in await sign_in(assistant, "boss+@else.example")
    assert "has not been invited" in await sign_in(assistant, "eve@else.example")
    assert "began elsewhere" in await sign_in(assistant, "ana@staff.example", same_browser=False)
    for _ in range(2):
        assert await sign_in(assistant, "ana@staff.example") is False
    assert await sign_in(assistant, "boss@else.example") is True
    assert (boss["token"], boss["link"]) == (None, f"{assistant.url}/openid")
    [*_, ana] = people = (await assistant.get("/people"))["people"]
    assert len(people) == 3
    await assistant.http.delete(f"/people/{ana['id']}")
    assert "removed" in await sign_in(assistant, "ana@staff.example")
