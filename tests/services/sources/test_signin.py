import asyncio
import base64
import logging
import sys
from contextlib import nullcontext
from datetime import timedelta
from types import SimpleNamespace

import pytest

from gofer.services.base.storage import leases, tables
from tests.databases import stored_bytes
from tests.fakes.locked_api import LockedApi
from tests.fakes.mcp_server import FakeMcp
from tests.signin import add, enter, failure, name_origin, serving, sign_in, status

SECRET = "planted/s3cret+4f9a77"
BASIC = base64.b64encode(f"ana:{SECRET}".encode()).decode()
ME = "return await tools.src.me({})"


@pytest.fixture
async def api(assistant):
    async with serving(LockedApi()) as fake:
        fake.schemes = {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}
        fake.accepts = lambda request: request.headers.get("x-key") == SECRET
        await add(assistant, "openapi", f"{fake.url}/openapi.json")
        yield fake


async def test_each_method_signs_a_call(assistant, api):
    assert (await failure(assistant, "me({})"))["code"] == "sign_in_needed"
    methods = [
        (dict(type="key"), lambda r: r.headers["x-key"] == SECRET),
        (dict(type="key", place="query", name="k"), lambda r: r.query_params["k"] == SECRET),
        (dict(type="key", place="cookie", name="c"), lambda r: r.cookies["c"] == SECRET),
        (dict(type="basic", user="ana"), lambda r: r.headers["authorization"] == f"Basic {BASIC}"),
        (
            dict(type="bearer", secret=f" Bearer {SECRET}\n"),
            lambda r: r.headers["authorization"] == f"Bearer {SECRET}",
        ),
    ]
    for body, api.accepts in methods:
        await sign_in(assistant, **{"secret": SECRET} | body)
        assert await assistant.run(ME) == {"name": "Ana"}
        assert await status(assistant) == {"type": body["type"], "provider": "database"}

    (await assistant.http.delete("/sources/src/sign-in")).raise_for_status()
    assert await status(assistant) is None
    assert await assistant.rows("secrets") == []


async def test_what_cannot_be_sent_is_refused_without_being_quoted(assistant, api):
    for body in (
        dict(type="bearer", secret=f"{SECRET}\r\nX-More: 1"),
        dict(type="bearer", secret="Bearer "),
        dict(type="key", secret=f"{SECRET}…"),
        dict(type="key", secret=f"{SECRET}; a=b", place="cookie"),
        dict(type="key", secret=SECRET, name="two words"),
        dict(type="key", secret=SECRET, place="env", name="KEY"),
        dict(type="key", secret=SECRET, provider="drawer"),
        dict(type="key", secret=SECRET, provider="1password"),
        dict(type="basic", secret=SECRET, user="a:b"),
        dict(type="telepathy", secret=SECRET),
    ):
        response = await enter(assistant, **body)
        assert response.status_code in (400, 422) and SECRET not in response.text, body
    assert await assistant.rows("secrets") == []


async def test_a_source_that_moves_does_not_take_the_secret_along(assistant, api):
    await sign_in(assistant, type="key", secret=SECRET)
    async with serving(LockedApi()) as other:
        name_origin(assistant, other.url)
        api.base_url, other.accepts = other.url, api.accepts
        api.is_description_locked = True
        await assistant.container.sources.refresh(assistant.store, "src")

        assert (await failure(assistant, "me({})"))["code"] == "sign_in_needed"
        assert other.requests and SECRET not in other.seen()
        assert await status(assistant) is None


async def test_a_description_that_needs_the_key_loads_once_it_is_entered(assistant, api):
    await assistant.container.sources.remove(assistant.store, "src")
    api.is_description_locked = True
    assert (await add(assistant, "openapi", f"{api.url}/openapi.json")).status == "needs_sign_in"
    wrong = await enter(assistant, type="key", name="X-Key", secret="wrong")
    assert "did not accept" in wrong.text
    await sign_in(assistant, type="key", name="X-Key", secret=SECRET)
    assert await assistant.run(ME) == {"name": "Ana"}


async def test_a_shared_source_can_ask_for_each_persons_own_key(assistant, api):
    await sign_in(assistant, type="key", secret=SECRET)
    link = await assistant.container.sources.link(assistant.store, "src")
    link.caller = SimpleNamespace(store=assistant.container.db.of("ben"))
    assert await link.signature()
    link.source.options["own_sign_in"] = True
    assert await link.signature() is None


@pytest.mark.parametrize("kind", ["openapi", "mcp"])
@pytest.mark.parametrize("place", ["header", "query"])
async def test_a_planted_secret_turns_up_nowhere(assistant, model, caplog, kind, place):
    caplog.set_level(logging.DEBUG)
    fake = LockedApi() if kind == "openapi" else FakeMcp()
    running = fake.running() if kind == "mcp" else nullcontext()
    async with running, serving(fake), serving(LockedApi()) as other:
        name_origin(assistant, other.url)
        await add(assistant, kind, f"{fake.url}/{'mcp' if kind == 'mcp' else 'openapi.json'}")
        await sign_in(assistant, type="key", place=place, name="k", secret=SECRET)
        names = ["whoami", "fail"] if kind == "mcp" else ["echo", "fail", "away"]
        fake.elsewhere = other.url
        model.delegates(f"""
                const all = {names}.map((name) => tools.src[name]({{}}).catch((e) => e.message))
                finalAnswer(JSON.stringify(await Promise.all(all)))""")
        [reply] = await assistant.hears("Try them all")
        fake.redirect = other.url
        moved = await failure(assistant, f"{names[0]}({{}})")
        await assistant.container.sources.close()

    assert reply.count("[secret]") >= 2
    assert moved["code"] == "redirected" if kind == "mcp" else other.requests
    # The stand-ins run in this process, and the SDK's server logs what it is sent.
    log = [r.getMessage() for r in caplog.records if not r.name.startswith(("mcp.server", "sse_"))]
    places = [reply, moved, log, model.requests, other.seen(), await assistant.rows("calls")]
    for found in (*map(repr, places), stored_bytes(assistant.store).decode("latin-1")):
        assert "4f9a77" not in found
        assert base64.b64encode(SECRET.encode()).decode()[:20] not in found


async def test_the_keychain_holds_the_secret_until_the_source_is_removed(assistant, api, keychain):
    await sign_in(assistant, type="key", secret="an old one", provider="keychain")
    await sign_in(assistant, type="key", secret=SECRET, provider="keychain")
    assert list(keychain.entries.values()) == [SECRET]
    assert await assistant.run(ME) == {"name": "Ana"}

    keychain.is_locked = True
    assert "keychain is locked" in (await failure(assistant, "me({})"))["message"]
    keychain.is_locked = False
    await assistant.container.sources.remove(assistant.store, "src")
    assert keychain.entries == {} and await assistant.rows("secrets") == []


@pytest.fixture
def keychain(monkeypatch):
    keyring = pytest.importorskip("keyring")

    class Keychain(keyring.backend.KeyringBackend):
        priority, is_locked = 1, False

        def get_password(self, service, name):
            if self.is_locked:
                raise keyring.errors.KeyringLocked
            return self.entries.get(name)

        def set_password(self, service, name, value):
            self.entries[name] = value

        def delete_password(self, service, name):
            del self.entries[name]

    backend = Keychain()
    backend.entries = {}
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend)
    return backend


async def test_a_1password_reference_is_resolved_at_use_and_cached(assistant, api, monkeypatch):
    asked = []

    async def resolve(reference):
        asked.append(reference)
        return SECRET

    async def authenticate(auth, integration_name, integration_version):
        assert auth == "ops_token"
        return SimpleNamespace(secrets=SimpleNamespace(resolve=resolve))

    sdk = SimpleNamespace(Client=SimpleNamespace(authenticate=authenticate))
    monkeypatch.setitem(sys.modules, "onepassword", sdk)
    await assistant.restart(op_service_account_token="ops_token")
    await sign_in(assistant, type="key", secret='"op://Home/Api/key"', provider="1password")
    await assistant.restart()
    await assistant.run("await Promise.all([1, 2, 3].map(() => tools.src.me({})))")
    assert asked == ["op://Home/Api/key"] * 2


async def test_a_missing_extra_says_how_to_install_it(assistant, api, monkeypatch):
    monkeypatch.setitem(sys.modules, "keyring", None)
    response = await enter(assistant, type="key", secret=SECRET, provider="keychain")
    assert "[keychain]" in response.json()["error"]


@pytest.mark.slow
async def test_the_command_reads_the_secret_from_standard_input(assistant, api):
    ran = await assistant.command("sources", "sign-in", "src", stdin=f"{SECRET}\n".encode())
    assert ran.code == 0 and SECRET not in ran.out + ran.err, ran.err
    assert await assistant.run(ME) == {"name": "Ana"}


async def test_a_lease_outlasts_its_term_but_not_its_holder(container, clock):
    order = []

    async def hold(name):
        async with leases.held(container.store, "job", seconds=0.6):
            order.append(name)
            await asyncio.sleep(0.8 if len(order) == 1 else 0)
            order.append(name)

    left = dict(name="job", holder="dead", until=clock() + timedelta(seconds=0.1))
    await container.store.write(lambda tx: tx.insert(tables.leases, **left))
    await asyncio.gather(hold("a"), hold("b"))
    assert "".join(order) in ("aabb", "bbaa")
