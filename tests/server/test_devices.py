"""A sign-in is a row, and all that it opened ends with it."""

from base64 import urlsafe_b64encode

import httpx2
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from starlette.responses import Response

from gofer.services.base.storage import tables
from gofer.services.core.chat import conversation
from gofer.services.features.devices import devices
from tests.fakes.model import say
from tests.harness import PATIENCE, TOKEN, served
from tests.people import join
from tests.streams import listening

IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15"
    " (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1"
)
EDGE = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko)"
    " Chrome/126.0.0.0 Safari/537.36 Edg/126.0.0.0"
)


@pytest.fixture
async def browser(assistant):
    """Opens a browser that has signed in with a token or a link."""
    clients = []

    async def opened(token=TOKEN, agent=EDGE):
        options = {"headers": {"User-Agent": agent}, "timeout": PATIENCE}
        clients.append(client := httpx2.AsyncClient(base_url=assistant.http.base_url, **options))
        await client.post("/session", json={"token": token})
        return client

    yield opened
    for client in clients:
        await client.aclose()


async def is_in(client):
    return {200: True, 401: False}[(await client.get("/status")).status_code]


async def listed(client):
    return (await client.get("/devices")).json()["devices"]


async def code_of(client):
    return (await client.get("/notifications/phone")).json()["link"].partition("join=")[2]


async def test_the_owners_cookie_is_refused_after_signing_out(browser):
    laptop, other = await browser(), await browser()
    kept = dict(laptop.cookies)
    await laptop.delete("/session")
    laptop.cookies = kept
    assert (await is_in(laptop), await is_in(other)) == (False, True)


async def test_devices_are_listed_by_name_and_last_use(assistant, browser):
    laptop, phone = await browser(), await browser(agent=IPHONE)
    await assistant.post("/tokens", name="A program")
    assistant.clock.advance(days=2)
    own, idle = await listed(laptop)
    assert (own["name"], own["is_current"]) == ("Edge on Windows", True)
    assert (idle["name"], idle["is_current"]) == ("Safari on iPhone", False)
    assert idle["used_at"][:10] < own["used_at"][:10]
    await phone.get("/status")
    assert (await listed(laptop))[1]["used_at"] > own["used_at"]


async def test_signing_in_again_keeps_the_browsers_one_row(browser):
    laptop = await browser()
    before = await listed(laptop)
    await laptop.post("/session", json={"token": TOKEN})
    assert await listed(laptop) == before


@pytest.mark.parametrize("how", ["itself", "from settings", "another person", "removal"])
async def test_a_stream_ends_with_its_sign_in_and_hears_nothing_later(assistant, browser, how):
    ana = await join(assistant, "Ana")
    phone = await browser(await code_of(ana.http), IPHONE)
    async with listening(phone) as heard:
        match how:
            case "itself":
                await phone.delete("/session")
            case "from settings":
                await ana.http.delete(f"/devices/{(await listed(phone))[0]['id']}")
            case "another person":
                await phone.post("/session", json={"token": TOKEN})
            case "removal":
                await assistant.http.delete(f"/people/{ana.id}")
        await ana.store.write(conversation.show, "reply", "Private")
        said = await heard
    assert "event: signed_out" in said
    assert "Private" not in said
    assert await is_in(ana.http) == (how != "removal")


async def test_a_page_is_never_answered_for_the_person_who_signed_in_after_it(assistant, browser):
    shared = await browser()
    page = {"Gofer-Sign-In": (await shared.get("/status")).json()["sign_in"]}
    assert (await shared.get("/chat/history", headers=page)).is_success
    await shared.post("/session", json=await assistant.post("/people", name="Ana"))
    message = {"messages": [{"role": "user", "content": "Meant for my own chat"}]}
    assert (await shared.post("/chat/send", json=message, headers=page)).status_code == 401
    query = {"gofer-sign-in": page["Gofer-Sign-In"]}
    assert (await shared.get("/events", params=query)).status_code == 401
    await shared.delete("/session", headers=page)
    assert await is_in(shared)


async def test_another_site_cannot_swap_the_browsers_sign_in(assistant, browser):
    laptop, invited = await browser(), await assistant.post("/people", name="Ana")
    link = f"{assistant.url}/login?token={invited['token']}"
    answer = await laptop.get(link, headers={"Sec-Fetch-Site": "cross-site"})
    assert answer.headers["location"] == f"/#/?join={invited['token']}"
    assert (await laptop.get("/status")).json()["is_owner"]


@pytest.mark.slow
async def test_a_devices_push_subscription_ends_with_its_sign_in(assistant, browser):
    point = (
        ec.generate_private_key(ec.SECP256R1())
        .public_key()
        .public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    )
    keys = {
        "p256dh": urlsafe_b64encode(point).decode(),
        "auth": urlsafe_b64encode(bytes(16)).decode(),
    }
    both = {"Phone": await browser(agent=IPHONE), "Laptop": await browser()}
    async with served(Response(status_code=201)) as service:
        for name, device in both.items():
            body = {"name": name, "endpoint": f"{service}/{name}", "keys": keys}
            (await device.post("/notifications/push", json=body)).raise_for_status()
    await both["Phone"].delete("/session")
    assert [one["name"] for one in (await assistant.get("/notifications"))["channels"]] == [
        "Laptop"
    ]


@pytest.mark.settings(public_url="https://gofer.example")
async def test_a_code_for_another_device_works_once_and_briefly(assistant, browser):
    made = await assistant.get("/notifications/phone")
    assert TOKEN not in made["link"]
    assert made["image"].startswith("data:image/svg+xml")
    code = made["link"].removeprefix("https://gofer.example/#/?join=")
    assert [await is_in(await browser(code)) for _ in range(2)] == [True, False]

    replaced, late = [await code_of(assistant.http) for _ in range(2)]
    assert not await is_in(await browser(replaced))
    assistant.clock.advance(minutes=11)
    assert not await is_in(await browser(late))


async def test_a_lost_phone_leaves_no_code_and_no_push_behind(assistant, browser):
    phone = await browser(agent=IPHONE)
    [device], code = await listed(phone), await code_of(phone)

    def subscribed_before_the_upgrade(tx):
        for name in ("Phone", "Laptop"):
            row = tx.insert(tables.channels, kind="push", name=name)
            assistant.container.vault.put(tx, f"channel:{row.id}", f'{{"endpoint": "{name}"}}')

    await assistant.store.write(subscribed_before_the_upgrade)
    for endpoint, is_yours in {"Phone": True, "Another person's": False}.items():
        answer = await phone.put("/notifications/push", json={"endpoint": endpoint})
        assert answer.json() == {"is_yours": is_yours}
    await assistant.http.delete(f"/devices/{device['id']}")
    assert not await is_in(phone)
    assert not await is_in(await browser(code))
    assert [one["name"] for one in (await assistant.get("/notifications"))["channels"]] == [
        "Laptop"
    ]


async def test_changing_the_token_signs_out_the_owners_browsers_and_no_other(assistant, browser):
    laptop = await browser()
    hers = await browser((await assistant.post("/people", name="Ana"))["token"])
    code = await code_of(laptop)
    await assistant.restart()
    assert await is_in(laptop)
    await assistant.restart(token="another-token")
    assert [await is_in(one) for one in (laptop, await browser(code), hers)] == [False, False, True]
    await hers.delete("/session")
    assert not await is_in(hers)


async def test_an_admin_lets_a_member_back_in_and_cannot_hide_it(assistant, browser):
    ana, ben = await join(assistant, "Ana"), await join(assistant, "Ben", "admin")
    await ana.http.delete("/session")
    first, second = [(await ben.post(f"/people/{ana.id}/link"))["token"] for _ in range(2)]
    assert not await is_in(await browser(first))
    again = await browser(second)
    assert "Ben made a link that signs in as you" in (await again.get("/chat/history")).text
    await again.delete("/chat/history")
    shown = (await again.get("/devices")).json()
    assert [one["name"] for one in shown["devices"]] == ["Edge on Windows, by a link from Ben"]
    assert [one["by"] for one in shown["links_made"]] == ["Ben", "Ben"]
    latest = (await assistant.get("/audit"))["entries"][0]
    assert (latest["person"], latest["text"]) == ("Ben", "Made a new sign-in link for Ana.")


async def test_a_link_ends_when_its_member_cancels_it_or_its_admin_is_removed(assistant, browser):
    ana, ben = await join(assistant, "Ana"), await join(assistant, "Ben", "admin")
    cancelled = await ben.post(f"/people/{ana.id}/link")
    [link] = [one for one in await listed(ana.http) if one["is_link"]]
    await ana.http.delete(f"/devices/{link['id']}")
    assert not await is_in(await browser(cancelled["token"]))
    kept = await ben.post(f"/people/{ana.id}/link")
    await assistant.http.delete(f"/people/{ben.id}")
    assert not await is_in(await browser(kept["token"]))


@pytest.mark.settings(oidc_issuer="http://127.0.0.1:9", oidc_client_id="gofer")
async def test_no_link_is_made_for_the_owner_by_a_member_or_around_single_sign_on(assistant):
    ana, ben = await join(assistant, "Ana"), await join(assistant, "Ben", "admin")
    cy = await assistant.post("/people", name="Cy", email="cy@example.com")
    for maker, whose, status in [(ben, "owner", 403), (ana, ben.id, 403), (ben, cy["id"], 409)]:
        assert (await maker.http.post(f"/people/{whose}/link")).status_code == status


async def test_a_message_still_records_who_sent_it_once_it_is_answered(assistant, model):
    made = await assistant.post("/tokens", name="Bot", rights=["chat"])
    model.otherwise = lambda _: say("Hello.")
    await assistant.hears("From the page")
    message = {"messages": [{"role": "user", "content": "From a program"}]}
    headers = {"Authorization": f"Bearer {made['token']}"}
    (await assistant.http.post("/chat/send", json=message, headers=headers)).raise_for_status()
    await assistant.settled()
    said = await assistant.rows("log", tag="user_message")
    assert {one.text: (one.origin, one.token_id) for one in said} == {
        "From the page": ("page", None),
        "From a program": ("program", made["id"]),
    }


async def test_a_program_can_neither_list_nor_sign_out_devices(assistant, browser):
    [device] = await listed(await browser())
    made = await assistant.post("/tokens", name="All", rights=["read", "chat", "tools", "approve"])
    headers = {"Authorization": f"Bearer {made['token']}"}
    for method, path in [("GET", "/devices"), ("DELETE", f"/devices/{device['id']}")]:
        assert (await assistant.http.request(method, path, headers=headers)).status_code == 403


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        (
            "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
            "Firefox on Linux",
        ),
        (
            "Mozilla/5.0 (Linux; Android 10; K) Chrome/126.0 Mobile Safari/537.36",
            "Chrome on Android",
        ),
        ("curl/8.5.0", "Browser"),
    ],
)
def test_a_device_has_a_readable_name(agent, name):
    assert devices.name_of(agent) == name
