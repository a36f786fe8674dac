"""Mail to put in a mailbox, and a Gofer that has that mailbox connected."""

from contextlib import asynccontextmanager
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

import httpx2

from tests.fakes import composio
from tests.fakes.mail_servers import mail_servers
from tests.harness import served

ME = "me@example.com"
ANA = "Ana <ana@example.com>"


def mail(subject="Hello", body="How are you?", files=(), **headers):
    message = EmailMessage()
    standard = {
        "From": ANA,
        "To": ME,
        "Date": formatdate(),
        "Message_ID": make_msgid(domain="x.example"),
    }
    for name, value in (standard | {"Subject": subject} | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    for name, kind, data in files:
        message.add_attachment(data, *kind.split("/"), filename=name)
    return message.as_bytes()


def text_of(message):
    return message.get_body(("plain",)).get_content().replace("\r\n", "\n").strip()


@asynccontextmanager
async def fake_composio():
    fake = composio.FakeComposio()
    async with served(fake.app) as fake.url:
        fake.settings = {"composio_api_key": composio.KEY, "composio_base_url": fake.url}
        yield fake


async def connect(assistant, fake, address=ME, path="/gmail/connect"):
    """Returns where the browser ends up."""
    begun = await assistant.post(path)
    async with httpx2.AsyncClient(timeout=30, verify=False) as browser:
        back = await browser.get(fake.approve(begun["connection_request_id"], address))
    return back.headers["location"]


@asynccontextmanager
async def with_mailbox(assistant, provider, folder):
    """Starts the assistant. Gives the mailbox as it is seen from outside."""
    async with fake_composio() if provider == "gmail" else mail_servers(folder) as server:
        if provider == "gmail":
            await assistant.start(**server.settings)
        else:
            await assistant.start(imap_url=server.imap_url, smtp_url=server.smtp_url)
        try:
            if provider == "gmail":
                await connect(assistant, server)
            yield server.gmail() if provider == "gmail" else server
        finally:
            await assistant.stop()
