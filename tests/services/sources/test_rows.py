"""What is done on a source's row is done to that source, and its row tells the truth."""

import pytest

from tests import apis
from tests.fakes.locked_api import LockedApi
from tests.fakes.oauth import CLIENT_SECRET, FakeOAuth
from tests.people import join
from tests.signin import name_origin, serving, visit

KEY = {"type": "bearer", "secret": "right-key"}


@pytest.fixture
async def hosts():
    async with serving(LockedApi()) as first, serving(LockedApi()) as second:
        for api in (first, second):
            api.accepts = lambda request: request.headers.get("authorization") == "Bearer right-key"
        yield first, second


async def share(assistant, api, scope, **more):
    if scope not in ("personal", "organization"):
        await assistant.post("/workspaces", name=scope)
    source = dict(kind="openapi", name="crm", location=f"{api.url}/openapi.json")
    return await assistant.post(f"/sources?scope={scope}", **source, **more)


def on_row(person, method, row, action="", scope="personal", **body):
    """As the page asks."""
    query = {"id": row["id"], "scope": scope, "origin": row["origin"]}
    return person.http.request(method, f"/sources/crm{action}", params=query, json=body or None)


async def states(person):
    return {row["scope"]: row["sign_in_state"] for row in (await person.get("/sources"))["sources"]}


@pytest.mark.parametrize("own_sign_in", [False, True])
@pytest.mark.parametrize("member_of", [[], ["A", "B"]])
async def test_a_key_goes_to_the_host_that_its_form_names(assistant, hosts, own_sign_in, member_of):
    for api in hosts:
        api.is_description_locked = True
    await share(assistant, hosts[0], "A", own_sign_in=own_sign_in)
    row = await share(assistant, hosts[1], "B", own_sign_in=own_sign_in)
    await assistant.http.patch("/people/owner", json={"workspaces": member_of})
    holder = "personal" if own_sign_in else "B"

    (await on_row(assistant, "PUT", row, "/sign-in", holder, **KEY)).raise_for_status()
    assert (await on_row(assistant, "POST", row, "/refresh", "B")).json()["tool_count"] == 4
    assert ["right-key" in api.seen() for api in hosts] == [False, True]
    assert await states(assistant) == {"A": None, "B": "accepted"}
    (await on_row(assistant, "DELETE", row, "/sign-in", holder)).raise_for_status()
    assert await states(assistant) == {"A": None, "B": None}
    (await on_row(assistant, "DELETE", row, scope="B")).raise_for_status()
    assert await states(assistant) == {"A": None}


async def test_an_oauth_callback_ends_at_the_source_where_it_began(assistant, hosts):
    async with serving(FakeOAuth()) as oauth:
        name_origin(assistant, oauth.url)
        oauth.add_client(f"{assistant.url}/signed-in")
        await share(assistant, hosts[0], "personal")
        row = await share(assistant, hosts[1], "B", own_sign_in=True)
        app = dict(type="oauth", client_id="app", secret=CLIENT_SECRET, scopes=["notes"])
        app |= dict(authorization_url=f"{oauth.url}/authorize", token_url=f"{oauth.url}/token")
        for scope, body in [("B", app), ("personal", {"type": "oauth"})]:
            begun = await on_row(assistant, "PUT", row, "/sign-in", scope, **body)
            assert await visit(await visit(begun.json()["redirect_url"])) == "/#/connections"
    assert await states(assistant) == {"personal": None, "B": "accepted"}


async def test_a_stale_row_changes_no_other_source_of_its_name(assistant, hosts):
    await share(assistant, hosts[0], "organization")
    row = await share(assistant, hosts[1], "B")
    await on_row(assistant, "DELETE", row, scope="B")
    by_name = await assistant.http.put("/sources/crm/sign-in?scope=B", json=KEY)
    await assistant.post("/sources?scope=B", kind="openapi", name="crm", location=row["location"])
    by_row = await on_row(assistant, "PUT", row, "/sign-in", "B", **KEY)
    assert (by_name.status_code, by_row.status_code) == (404, 404)
    assert await states(assistant) == {"organization": None, "B": None}


async def test_no_key_is_kept_for_a_source_that_moved_while_its_form_was_open(assistant, hosts):
    row = await share(assistant, hosts[0], "personal")
    hosts[0].base_url = hosts[1].url
    await assistant.post("/sources/crm/refresh")
    assert (await on_row(assistant, "PUT", row, "/sign-in", **KEY)).status_code == 409
    assert await states(assistant) == {"personal": None}


async def test_a_member_cannot_name_a_source_of_another_workspace(assistant, hosts):
    row, ana = await share(assistant, hosts[0], "A", own_sign_in=True), await join(assistant, "Ana")
    assert (await on_row(ana, "PUT", row, "/sign-in", **KEY)).status_code == 404


async def test_an_admin_outside_the_workspace_signs_in_by_name_alone(assistant, hosts):
    await share(assistant, hosts[0], "A", own_sign_in=True)
    (await assistant.http.put("/sources/crm/sign-in", json=KEY)).raise_for_status()
    await share(assistant, hosts[1], "B", own_sign_in=True)
    assert (await assistant.http.put("/sources/crm/sign-in", json=KEY)).status_code == 409
    assert await states(assistant) == {"A": "untried", "B": None}


async def test_a_row_says_signed_in_only_while_its_key_works(assistant, hosts):
    async def after_a_call():
        await apis.attempt(assistant, "await tools.crm.me()")
        await assistant.post("/sources/crm/refresh")  # Its description is open to anyone.
        [row] = (await assistant.get("/sources"))["sources"]
        return row["sign_in_state"], row["status"], bool(row["sign_in"])

    row = await share(assistant, hosts[0], "personal")
    await on_row(assistant, "PUT", row, "/sign-in", type="bearer", secret="wrong-key")
    assert await states(assistant) == {"personal": "untried"}
    assert await after_a_call() == ("refused", "needs_sign_in", False)
    hosts[0].accepts = lambda request: True
    assert await after_a_call() == ("accepted", "ready", True)


async def test_one_members_wrong_key_shows_on_their_row_alone(assistant, hosts):
    hosts[0].is_description_locked = True
    row = await share(assistant, hosts[0], "organization", own_sign_in=True)
    ana = await join(assistant, "Ana")
    refused = await on_row(ana, "PUT", row, "/sign-in", type="bearer", secret="wrong-key")
    assert "did not accept" in refused.json()["error"]
    [mine] = (await assistant.get("/sources"))["sources"]
    assert (await states(ana), mine["sign_in_state"], mine["problem"]) == (
        {"organization": "refused"},
        None,
        None,
    )


async def test_a_refused_renewal_shows_until_the_person_signs_out(assistant, hosts):
    async with serving(FakeOAuth()) as oauth:
        name_origin(assistant, oauth.url)
        oauth.add_client(f"{assistant.url}/signed-in")
        row = await share(assistant, hosts[0], "personal")
        app = dict(type="oauth", client_id="app", secret=CLIENT_SECRET, scopes=["notes"])
        app |= dict(authorization_url=f"{oauth.url}/authorize", token_url=f"{oauth.url}/token")
        begun = await on_row(assistant, "PUT", row, "/sign-in", **app)
        await visit(await visit(begun.json()["redirect_url"]))
        oauth.refresh_tokens.clear()
        assert "sign_in_needed" in (await apis.attempt(assistant, "await tools.crm.me()")).error
    assert await states(assistant) == {"personal": "expired"}
    await on_row(assistant, "DELETE", row, "/sign-in")
    assert await states(assistant) == {"personal": None}
