import asyncio
from urllib.parse import unquote_plus

import pytest
from httpx2 import URL

from gofer.server.application import build_container
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import tables
from gofer.services.core.toolbox import Caller
from gofer.services.extensions.sources.signin.methods import OAuth
from gofer.services.extensions.sources.signin.providers import Keychain
from tests.databases import stored_bytes
from tests.fakes.locked_api import LockedApi
from tests.fakes.mcp_server import FakeMcp
from tests.fakes.oauth import CLIENT_SECRET, FakeOAuth
from tests.signin import (
    add,
    enter,
    failure,
    name_origin,
    serving,
    sign_in,
    status,
    visit,
)

ME = "return await tools.src.me({})"
APP = dict(type="oauth", client_id="app", secret=CLIENT_SECRET)
HOME = "/#/connections"


@pytest.fixture
async def oauth(assistant):
    async with serving(FakeOAuth()) as fake:
        name_origin(assistant, fake.url)
        fake.add_client(f"{assistant.url}/signed-in")
        fake.accepts = lambda request: request.headers.get("authorization", "")[7:] in fake.valid
        yield fake


@pytest.fixture
async def api(assistant, oauth):
    async with serving(LockedApi()) as fake:
        flow = {"authorizationUrl": f"{oauth.url}/authorize", "tokenUrl": f"{oauth.url}/token"}
        flows = {"authorizationCode": flow | {"scopes": {"notes": ""}}}
        fake.schemes, fake.accepts = {"o": {"type": "oauth2", "flows": flows}}, oauth.accepts
        await add(assistant, "openapi", f"{fake.url}/openapi.json")
        yield fake


@pytest.fixture
async def mcp(assistant, oauth):
    async with FakeMcp().running() as fake, serving(fake):
        fake.accepts, fake.issuer = oauth.accepts, oauth.url
        assert (await add(assistant, "mcp", f"{fake.url}/mcp")).status == "needs_sign_in"
        yield fake


@pytest.fixture
async def signed_in(assistant, api):
    assert await visit(await consent(assistant, **APP)) == HOME


async def consent(assistant, **body):
    """The callback that the browser is sent to."""
    return await visit((await sign_in(assistant, **body))["redirect_url"])


async def test_a_callback_survives_a_restart_and_works_once(assistant, oauth, api):
    oauth.add_client(f"{assistant.url}/signed-in", "client_secret_post")
    callback = await consent(assistant, **APP)
    await assistant.restart()
    assert "problem" in await visit(f"{callback}x")
    assert await visit(callback) == HOME
    assert "problem" in await visit(callback)
    assert await assistant.run(ME) == {"name": "Ana"}
    for secret in (CLIENT_SECRET, *oauth.valid, *oauth.refresh_tokens):
        assert secret.encode() not in stored_bytes(assistant.store)


async def test_a_failed_attempt_leaves_the_old_sign_in_working(assistant, oauth, signed_in):
    late = await consent(assistant, type="oauth")
    assistant.clock.advance(minutes=16)
    assert "too old" in unquote_plus(await visit(late))

    swapped = await consent(assistant, type="oauth")
    for code in oauth.codes.values():
        code.code_challenge = "someone else's"
    assert "code_verifier" in await visit(swapped)

    denied = (await consent(assistant, type="oauth")).replace("code=", "error=access_denied&x=")
    assert "access_denied" in await visit(denied)
    assert await assistant.run(ME) == {"name": "Ana"}


@pytest.mark.parametrize("why", ["expired", "revoked"])
async def test_twenty_calls_cause_one_refresh(assistant, oauth, signed_in, why):
    for count in (1, 2):
        assistant.clock.advance(hours=1) if why == "expired" else oauth.valid.clear()
        await assistant.run("await Promise.all(Array.from({length: 20}, () => tools.src.me({})))")
        assert oauth.grants.count("refresh_token") == count


async def test_two_gofers_on_one_database_refresh_once(assistant, oauth, signed_in):
    assistant.clock.advance(hours=1)
    async with build_container(assistant.container.settings, assistant.clock) as second:
        links = [
            await each.sources.link(each.store, "src") for each in (assistant.container, second)
        ]
        first, other = await asyncio.gather(*(link.signature() for link in links))
    assert first == other and oauth.grants.count("refresh_token") == 1


async def test_a_cancelled_call_does_not_lose_the_rotated_token(assistant, oauth, signed_in):
    assistant.clock.advance(hours=1)
    link = await assistant.container.sources.link(assistant.store, "src")
    call = asyncio.create_task(link.signature())
    await oauth.rotated.wait()
    call.cancel()
    await assistant.container.sign_ins.close()
    await assistant.restart()
    assert await assistant.run(ME) == {"name": "Ana"}


async def test_an_outage_keeps_the_sign_in_and_a_refusal_ends_it(assistant, oauth, signed_in):
    assistant.clock.advance(hours=1)
    oauth.is_down = True
    assert (await failure(assistant, "me({})"))["code"] == "unreachable"
    oauth.is_down = False
    assert await assistant.run(ME) == {"name": "Ana"}

    oauth.valid.clear(), oauth.refresh_tokens.clear()
    assert (await failure(assistant, "me({})"))["code"] == "sign_in_needed"
    assert await status(assistant) is None


async def test_client_credentials_with_a_typed_private_endpoint(assistant, oauth, api):
    await assistant.restart(private_origins="")
    assert not (await enter(assistant, **APP)).is_success  # The description's word is not enough.
    client = APP | dict(type="client", token_url=f"{oauth.url}/machine-token")
    wrong = await enter(assistant, **client | {"secret": "mistyped-secret"})
    assert "invalid_client" in wrong.text and "mistyped" not in wrong.text
    assert await assistant.rows("secrets") == []

    await sign_in(assistant, **client)
    assistant.clock.advance(hours=1)
    assert await assistant.run(ME) == {"name": "Ana"}
    assert oauth.grants == ["client_credentials"] * 2


async def test_each_person_signs_in_with_the_owners_app(assistant, oauth, signed_in):
    sign_ins, db = assistant.container.sign_ins, assistant.container.db
    link = await assistant.container.sources.link(assistant.store, "src")
    link.source.options["own_sign_in"] = True
    owners = await link.signature()
    link.caller = Caller(db.of("ben"))
    assert await link.signature() is None

    url = await sign_ins.enter(link, OAuth(type="oauth"), f"{assistant.url}/signed-in")
    answer = URL(await visit(url)).params
    store, _, pending = await sign_ins.flows.claim(db, answer["state"])
    await sign_ins.flows.complete(link, pending, answer["code"], None)
    assert store.owner == "ben" and await link.signature() not in (None, owners)

    await sign_ins.forget(assistant.store, link.source)
    assert await db.owners(tables.secrets) == []


async def test_an_mcp_server_needs_nothing_typed(assistant, oauth, mcp):
    assert await visit(await consent(assistant, type="oauth")) == HOME
    assert oauth.resources == [f"{mcp.url}/mcp"]
    oauth.valid.clear()
    assert await assistant.run("return await tools.src.json_text({})") == {"a": [1]}
    assert oauth.grants == ["authorization_code", "refresh_token"]


async def test_an_mcp_server_cannot_ask_for_another_ones_token(assistant, oauth, mcp):
    mcp.resource = f"{oauth.url}/mcp"
    assert "another address" in (await enter(assistant, type="oauth")).text


async def test_a_callback_from_another_issuer_is_refused(assistant, oauth, mcp):
    callback = await consent(assistant, type="oauth")
    assert "problem" in await visit(f"{callback}&iss={mcp.url}")
    assert oauth.grants == []


async def test_a_provider_that_refuses_a_rotated_token_does_not_lose_it(
    assistant, oauth, api, monkeypatch
):
    entries = {}

    def ask(self, action, name, value=None):
        if action == "set_password" and name in entries:
            raise GoferError("secret_unavailable", "Locked.")
        return entries.setdefault(name, value)

    monkeypatch.setattr(Keychain, "_ask", ask)
    assert await visit(await consent(assistant, **APP, provider="keychain")) == HOME
    for _ in range(2):
        assistant.clock.advance(hours=1)
        assert await assistant.run(ME) == {"name": "Ana"}
    assert (await status(assistant))["provider"] == "database"


@pytest.mark.slow
async def test_the_command_starts_a_sign_in_that_the_server_finishes(assistant, mcp):
    ran = await assistant.command("sources", "sign-in", "src", "--port", assistant.port)
    assert ran.code == 0, ran.err
    assert await visit(await visit(ran.out.split()[-1])) == HOME
