from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gofer.services.core.toolbox import policies
from tests import apis
from tests.fakes.locked_api import LockedApi
from tests.fakes.oauth import CLIENT_SECRET, FakeOAuth
from tests.people import join
from tests.signin import name_origin, serving, visit

ORDER = ["allow", "ask", "block"]
RULES = st.lists(
    st.builds(
        SimpleNamespace,
        action=st.sampled_from(ORDER),
        tool=st.sampled_from(["*", "a.*", "a.b", "*.b", "c.d"]),
        effect=st.sampled_from([None, "read", "send"]),
        conditions=st.sampled_from([{}, {"n": "> 1"}, {"n": "1"}]),
        source_ids=st.none(),
    ),
    max_size=4,
)
PAY = "await tools.bank.createPayment({ body: { to: [] } })"


@given(
    st.lists(RULES, min_size=2, max_size=4),
    st.sampled_from(["read", "send"]),
    st.integers(0, 2),
    st.data(),
)
def test_no_inner_scope_can_widen_what_an_outer_one_allows(scopes, effect, n, data):
    tool = SimpleNamespace(path="a.b", effect=effect)
    cut = data.draw(st.integers(1, len(scopes) - 1))
    home = data.draw(st.integers(0, len(scopes) - 1))
    outer = policies.deciding([[]] * cut + scopes[cut:], tool, {"n": n}, home)
    whole = policies.deciding(scopes, tool, {"n": n}, home)
    default = "ask" if effect == "send" else "allow"
    if outer or home >= cut:  # The outer ones have spoken, or the tool is theirs.
        was, now = (rule.action if rule else default for rule in (outer, whole))
        assert ORDER.index(now) >= ORDER.index(was)


async def test_sources_are_the_union_and_the_nearest_wins_a_name(assistant):
    await assistant.post("/workspaces", name="Sales")
    ana, ben = await join(assistant, "Ana", workspaces=["Sales"]), await join(assistant, "Ben")
    async with apis.bank() as everyones, apis.bank() as sales:
        for scope, api in [("organization", everyones), ("Sales", sales)]:
            await assistant.post(
                f"/sources?scope={scope}", kind="openapi", name="bank", location=api.document
            )
        await assistant.post("/policies?scope=organization", action="allow", tool="bank.*")
        await ana.run(PAY)
        assert (everyones.paid, sales.paid) == ([], [1])
        await ben.run(PAY)
        assert everyones.paid == [1]
    [seen] = (await ana.get("/sources"))["sources"]
    assert (seen["scope"], seen["location"]) == ("Sales", "")
    assert (await ben.get("/tools", q="pay someone"))["tools"][0]["path"] == "bank.createPayment"
    for method, path in [("DELETE", ""), ("POST", "/refresh"), ("DELETE", "/sign-in")]:
        assert (await ana.http.request(method, f"/sources/bank{path}")).status_code == 403
    await assistant.post("/policies?scope=Sales", action="block", tool="bank.*")
    await ana.post("/policies", action="allow", tool="bank.createPayment")
    assert "of Sales says: block" in (await apis.attempt(ana, PAY)).error


async def test_a_member_cannot_always_allow_a_shared_tool(assistant):
    ana = await join(assistant, "Ana")
    async with apis.bank() as api:
        await assistant.post(
            "/sources?scope=organization", kind="openapi", name="bank", location=api.document
        )
    await ana.post("/policies", action="allow", tool="*")
    assert (await apis.attempt(ana, PAY)).suspended
    assert ([card["always"] for card in await ana.cards()], await assistant.cards()) == ([None], [])


@pytest.fixture
async def api():
    async with serving(LockedApi()) as fake:
        yield fake


def share(assistant, api, **more):
    location = f"{api.url}/openapi.json"
    return assistant.post(
        "/sources?scope=organization", kind="openapi", name="src", location=location, **more
    )


async def test_members_use_a_shared_key_and_never_read_it(assistant, api):
    ana, key = await join(assistant, "Ana"), {"type": "bearer", "secret": "shared-s3cret"}
    api.accepts = lambda request: request.headers.get("authorization") == "Bearer shared-s3cret"
    await share(assistant, api)
    assert (await ana.http.put("/sources/src/sign-in", json=key)).status_code == 403
    (
        await assistant.http.put("/sources/src/sign-in?scope=organization", json=key)
    ).raise_for_status()
    seen = [await ana.run("return await tools.src.echo()"), await ana.get("/sources")]
    assert "[secret]" in str(seen)
    assert "s3cret" not in str([seen, await assistant.get("/audit")])


async def test_with_one_oauth_app_each_member_signs_in_as_themselves(assistant, api):
    ana, ben = await join(assistant, "Ana"), await join(assistant, "Ben")
    async with serving(FakeOAuth()) as oauth:
        name_origin(assistant, oauth.url)
        oauth.add_client(f"{assistant.url}/signed-in")
        api.accepts = lambda request: request.headers.get("authorization", "")[7:] in oauth.valid
        await share(assistant, api, own_sign_in=True)
        app = dict(type="oauth", client_id="app", secret=CLIENT_SECRET, scopes=["notes"])
        app |= dict(authorization_url=f"{oauth.url}/authorize", token_url=f"{oauth.url}/token")
        assert (await ana.http.put("/sources/src/sign-in", json=app)).status_code == 403
        for who, query, body in [
            (assistant, "?scope=organization", app),
            (ana, "", {"type": "oauth"}),
        ]:
            begun = await who.http.put(f"/sources/src/sign-in{query}", json=body)
            assert await visit(await visit(begun.json()["redirect_url"])) == "/#/connections"
        assert await ana.run("return await tools.src.me()") == {"name": "Ana"}
        assert "sign_in_needed" in (await apis.attempt(ben, "await tools.src.me()")).error
