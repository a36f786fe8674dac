import httpx2

from tests.fakes.model import say
from tests.harness import TOKEN
from tests.mail import connect
from tests.people import join


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


async def test_an_invitation_works_once_and_not_after_a_week(assistant):
    used, late = [await assistant.post("/people", name=name) for name in ("A", "B")]
    assert used["link"] == f"{assistant.url}/#/?join={used['token']}"
    assert (await assistant.http.get("/status", headers=bearer(used["token"]))).status_code == 401
    async with httpx2.AsyncClient(base_url=assistant.http.base_url) as browser:
        tries = [await browser.post("/session", json={"token": used["token"]}) for _ in range(2)]
        assert [one.status_code for one in tries] == [200, 401]
        assert (await browser.get("/status")).json()["is_admin"] is False
        cookies = dict(browser.cookies)
        await browser.delete("/session")
        browser.cookies = cookies
        assert (await browser.get("/status")).status_code == 401
        assistant.clock.advance(days=8)
        assert (await browser.post("/session", json={"token": late["token"]})).status_code == 401


async def test_each_has_their_own_conversation_and_cap(assistant, model):
    ana = await join(assistant, "Ana")
    await ana.http.put("/spending/caps", json={"daily": 0})
    assert "cap" in (await ana.hears("Hello"))[0]
    model.gofer(say("Hi"))
    assert await assistant.hears("Hey") == ["Hi"]
    assert "Hello" not in model.requests[0].text


async def test_only_admins_manage_and_their_changes_are_recorded(assistant):
    ana = await join(assistant, "Ana")
    rule = {"action": "block", "tool": "web.*"}
    for path, body in [("/people", {"name": "X"}), ("/policies?scope=organization", rule)]:
        assert (await ana.http.post(path, json=body)).status_code == 403
    await assistant.http.patch(f"/people/{ana.id}", json={"role": "admin"})
    await ana.post("/policies?scope=organization", **rule)
    assert (await ana.http.delete("/people/owner")).status_code == 403
    assert [(one["person"], one["text"]) for one in (await ana.get("/audit"))["entries"]] == [
        ("Ana", "Added the policy “block web.*” in organization."),
        ("Owner", "Made Ana admin."),
        ("Owner", "Invited Ana as member."),
    ]


async def test_not_even_an_admin_reaches_the_machine_or_its_network(assistant, bank):
    ana, own = await join(assistant, "Ana", "admin"), bank.url.removeprefix("http://")
    await ana.post(
        "/sources",
        kind="openapi",
        name="s",
        location="a.json",
        file="eyJvcGVuYXBpIjoiMy4xLjAiLCJwYXRocyI6eyIvIjp7ImdldCI6e319fX0=",
        base_url="https://example.com",
    )
    imap = dict(address="a@example.com", password="p", imap_server=own, smtp_server=own)
    for method, path, body in [
        ("POST", "/sources", dict(kind="mcp", name="a", location="true")),
        (
            "POST",
            "/sources?scope=organization",
            dict(kind="openapi", name="a", location=bank.document),
        ),
        (
            "PUT",
            "/sources/s/sign-in",
            dict(type="bearer", secret="op://a/b/c", provider="1password"),
        ),
        ("POST", "/calendar/subscriptions", dict(name="a", url=bank.url)),
        ("POST", "/connections/imap", imap),
        ("POST", "/notifications/apprise", dict(url=f"json://{own}")),
        ("POST", "/notifications/push", dict(name="a", endpoint=bank.url, keys={})),
    ]:
        refused = (await ana.http.request(method, path, json=body)).json()
        assert refused["code"] in ("forbidden", "private_address"), path


async def test_removing_a_person_stops_their_triggers_and_revokes_their_connections(
    assistant, composio
):
    ana = await join(assistant, "Ana")
    await connect(ana, composio)
    await ana.tool("triggers.create", payload="Hi", startTime="2099-01-01T09:00")
    token = (await ana.post("/tokens", name="t", rights=["read"]))["token"]
    (await assistant.http.delete(f"/people/{ana.id}")).raise_for_status()
    for headers in ({}, bearer(token)):
        assert (await ana.http.get("/triggers", headers=headers)).status_code == 401
    await assistant.at("2099-01-02T00:00Z")
    assert (await ana.rows("firings"), len(composio.revoked)) == ([], 1)
    assert [one["name"] for one in (await assistant.get("/people"))["people"]] == ["Owner"]


async def test_a_token_does_only_what_its_rights_say(assistant, model, mailbox):
    await assistant.tool("mail.createDraft", to=["a@example.com"], subject="Hi", body="")
    [card] = await assistant.cards()
    send_it = {"messages": [{"role": "user", "content": "send it"}], "seen": [card["digest"]]}
    tries = {
        "history": ("GET", "/chat/history", None),
        "triggers": ("GET", "/triggers", None),
        "export": ("GET", "/export", None),
        "chat": ("POST", "/chat/send", send_it),
        "mint": ("POST", "/tokens", {"name": "x"}),
        "decide": (
            "POST",
            f"/approvals/{card['id']}",
            {"decision": "decline", "digest": card["digest"]},
        ),
    }
    for right, allowed in dict(
        read="history triggers", chat="history chat", approve="decide"
    ).items():
        assert len(await assistant.cards()) == 1
        headers = bearer((await assistant.post("/tokens", name=right, rights=[right]))["token"])
        worked = [
            name
            for name, (method, path, body) in tries.items()
            if (await assistant.http.request(method, path, json=body, headers=headers)).is_success
        ]
        assert worked == allowed.split()
        await assistant.settled()
    assert ((await assistant.said())[0][:16], mailbox.sent) == ("Nothing was sent", [])


async def test_failed_sign_ins_are_rate_limited_without_locking_out_who_is_in(assistant):
    ana = await join(assistant, "Ana")
    guesses = [await assistant.http.post("/session", json={"token": f"g{n}"}) for n in range(11)]
    assert [one.status_code for one in guesses] == [401] * 10 + [429]
    assert (await assistant.http.get("/status", headers=bearer("other"))).status_code == 429
    assert (await ana.http.get("/status")).is_success
    assert (await assistant.http.get("/status")).is_success
    elsewhere = {"X-Forwarded-For": "192.0.2.1"}
    for token in [*map(str, range(10)), TOKEN]:
        last = await assistant.http.get("/status", headers=bearer(token) | elsewhere)
    assert last.status_code == 429


async def test_a_file_does_not_get_a_members_program_past_the_check(assistant):
    ana = await join(assistant, "Ana")
    source = {"kind": "mcp", "name": "x", "location": "x", "file": ""}
    assert "takes no file" in (await ana.http.post("/sources", json=source)).json()["error"]
