import pytest
from playwright.async_api import expect

from tests.fakes.mcp_server import FakeMcp
from tests.fakes.oauth import FakeOAuth
from tests.signin import add, name_origin, serving, status

pytestmark = pytest.mark.slow


async def test_an_mcp_server_is_signed_in_to_with_one_click(assistant, page, accessible):
    async with serving(FakeOAuth()) as oauth, FakeMcp().running() as mcp, serving(mcp):
        mcp.issuer = oauth.url
        mcp.accepts = lambda request: request.headers.get("authorization", "")[7:] in oauth.valid
        name_origin(assistant, oauth.url)
        await add(assistant, "mcp", f"{mcp.url}/mcp")

        await page.goto(f"{assistant.url}/#/connections?source=src")
        await expect(page.get_by_text(f"The token is sent only to {mcp.url}")).to_be_visible()
        await accessible()
        await page.get_by_role("button", name="Continue to sign in").click()
        await expect(page.get_by_text("12 tools")).to_be_visible()
        assert (await status(assistant))["type"] == "oauth"
