from urllib.parse import unquote

import httpx2
import pytest

from gofer.services.base.errors import GoferError
from tests.databases import stored_bytes
from tests.fakes.mail_servers import mail_servers
from tests.mail import ME, connect, mail


async def test_gmail_is_connected_kept_mended_and_disconnected(assistant, composio):
    assert not (await assistant.post("/gmail/status"))["connected"]
    assert await connect(assistant, composio) == "/#/connections"
    await assistant.restart()
    assert (await assistant.post("/gmail/status"))["email"] == ME
    await assistant.tool("mail.createDraft", to=["ana@example.com"], subject="Hi", body="Hi")

    composio.expire(ME)
    card = await assistant.decides((await assistant.cards())[0])
    assert (card["status"], card["problem"][:8]) == ("waiting", "Not sent")
    assert (await assistant.post("/gmail/status"))["status"] == "EXPIRED"
    await connect(assistant, composio)
    assert (await assistant.decides(card))["status"] == "sent"

    assert (await assistant.post("/gmail/disconnect"))["disconnected"]
    with pytest.raises(GoferError, match="No mailbox is connected"):
        await assistant.tool("mail.search")


async def test_two_accounts_are_searched_together_and_answer_for_themselves(assistant, composio):
    for address in (ME, "work@example.com"):
        await connect(assistant, composio, address)
        for n in range(2):
            await composio.gmail(address).deliver(mail(f"{address} {n}", To=address))
    first = await assistant.tool("mail.search", limit=1)
    second = await assistant.tool("mail.search", limit=1, page=first["nextPage"])
    found = {one["subject"]: one["id"] for one in first["messages"] + second["messages"]}
    assert len(found) == 4

    await assistant.tool("mail.reply", id=found["work@example.com 0"], body="OK")
    assert (await assistant.cards())[0]["arguments"]["from"] == "work@example.com"
    composio.expire(ME)
    assert ME in (await assistant.tool("mail.search"))["incomplete"]


async def test_a_refusal_of_contacts_leaves_the_mailbox_connected(assistant, composio):
    await connect(assistant, composio)
    composio.gmail().contact_scopes = set()
    await composio.gmail().deliver(mail())
    [ana] = await assistant.tool("contacts.search", query="ana")
    [account] = (await assistant.get("/connections"))["connections"]
    assert (ana["email"], account["status"]) == ("ana@example.com", "active")


async def test_a_key_without_the_proxy_permission_is_named(assistant, composio):
    composio.proxy_allowed = False
    assert "Proxy execute" in unquote(await connect(assistant, composio))
    assert (await assistant.get("/connections"))["connections"] == []


async def test_a_callback_is_not_taken_at_its_word(assistant, composio):
    await assistant.post("/gmail/connect")
    [attempt] = await assistant.rows("connection_attempts")
    async with httpx2.AsyncClient() as browser:
        for state in (attempt.id, "owner.guessed", ""):
            await browser.get(
                f"{assistant.url}/connected", params={"state": state, "status": "success"}
            )
    assert (await assistant.post("/gmail/status"))["status"] == "INITIATED"


async def test_an_app_password_is_checked_and_stored_encrypted(assistant, home, tmp_path):
    async with mail_servers(tmp_path) as servers:
        imap, smtp = httpx2.URL(servers.imap_url), httpx2.URL(servers.smtp_url)
        form = {
            "address": ME,
            "imap_server": f"127.0.0.1:{imap.port}",
            "smtp_server": f"127.0.0.1:{smtp.port}",
        }
        wrong = await assistant.http.post("/connections/imap", json={**form, "password": "wrong"})
        assert wrong.status_code == 400
        await assistant.post("/connections/imap", **form, password=imap.password)
        await assistant.restart()
        await servers.deliver(mail())
        assert len((await assistant.tool("mail.search"))["messages"]) == 1
        await assistant.stop()
    assert b"imap://" not in stored_bytes(assistant.store)


@pytest.mark.settings(imap_url="", smtp_url=" ", composio_api_key="")
async def test_blank_settings_mean_not_connected(assistant):
    state = await assistant.get("/connections")
    assert (state["connections"], state["has_composio_key"]) == ([], False)
