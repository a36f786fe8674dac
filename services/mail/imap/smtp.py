"""Handing a message to the SMTP server, once. Only a failure during DATA leaves any doubt."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import parseaddr

from aiosmtplib import (
    SMTP,
    SMTPAuthenticationError,
    SMTPDataError,
    SMTPException,
    SMTPRecipientRefused,
    SMTPResponseException,
)

from services.errors import GoferError
from services.mail.imap.headers import parsed, recipients, without_bcc
from services.mail.imap.urls import Server
from services.mail.mailbox import MaybeSent
from services.mail.mime.headers import joined

DATA_TIMEOUT = 300


@asynccontextmanager
async def signed_in(server: Server) -> AsyncIterator[SMTP]:
    context = await asyncio.to_thread(ssl.create_default_context)
    client = SMTP(
        hostname=server.host,
        port=server.port,
        use_tls=server.tls,
        tls_context=context,
        local_hostname="[127.0.0.1]",  # this machine's name would go into every mail's headers
        timeout=30,
    )
    try:
        await client.connect()  # does STARTTLS wherever it is offered
        if not server.local and not client.get_transport_info("sslcontext"):
            raise server.unencrypted()
        if client.is_ehlo_or_helo_needed:
            await client.ehlo()
        if server.user and (client.supports_extension("auth") or not server.local):
            await client.login(server.user, server.password)
        yield client
        with suppress(SMTPException, OSError):
            await client.quit(timeout=2)
    except SMTPResponseException as error:
        raise _refusal(server, error) from None
    except (SMTPException, OSError, UnicodeError) as error:
        raise server.failure(error) from None
    finally:
        client.close()


async def send(server: Server, own_address: str, raw: bytes) -> list[str]:
    """Returns the recipients that were refused while others were taken."""
    mime = parsed(raw, headers_only=True)
    everyone, sender = recipients(mime), parseaddr(joined(mime, "From"))[1] or own_address
    data = without_bcc(raw)
    try:
        async with signed_in(server) as client:
            refused = await _envelope(client, server, sender, everyone, data)
            await _data(client, server, data)
    except MaybeSent:
        raise
    except GoferError as error:
        raise GoferError(error.code, f"Nothing was sent. {error}") from None
    return refused


async def _envelope(
    client: SMTP, server: Server, sender: str, everyone: list[str], data: bytes
) -> list[str]:
    options = [f"SIZE={len(data)}"] if client.supports_extension("size") else []
    if not data.isascii() and client.supports_extension("8bitmime"):
        options.append("BODY=8BITMIME")
    wide = not "".join([sender, *everyone]).isascii() and client.supports_extension("smtputf8")
    encoding, refusals = "utf-8" if wide else "ascii", {}
    address = sender
    try:
        options += ["SMTPUTF8"] * wide
        await client.mail(_spelled(sender, wide), options=options, encoding=encoding)
        for address in everyone:
            try:
                await client.rcpt(_spelled(address, wide), encoding=encoding)
            except SMTPRecipientRefused as error:
                refusals[address] = error
    except ValueError:
        message = f"{server.host} cannot take the address {address}."
        raise GoferError("bad_address", message, fix="Correct the draft.") from None
    if len(refusals) == len(everyone):
        raise refusals[everyone[0]]
    return list(refusals)


async def _data(client: SMTP, server: Server, data: bytes) -> None:
    try:
        await client.data(data, timeout=DATA_TIMEOUT)
    except Exception as error:
        if isinstance(error, SMTPDataError) and 400 <= error.code < 600:
            raise
        message = f"{server.host} did not confirm the send ({server.quoting(error)})."
        fix = "The mail may have left: check before sending it again."
        raise MaybeSent("mail_unavailable", message, fix=fix) from None


def _spelled(address: str, wide: bool) -> str:
    name, at, domain = address.rpartition("@")
    return address if wide or domain.isascii() else name + at + domain.encode("idna").decode()


def _refusal(server: Server, error: SMTPResponseException) -> GoferError:
    said = server.quoting(f"{error.code} {error.message}")
    code, fix = "mail_refused", ""
    if error.code < 500:
        limited = any(word in said.lower() for word in ("rate", "limit", "too many"))
        code, fix = "rate_limited" if limited else "mail_unavailable", "Try again later."
    elif isinstance(error, SMTPAuthenticationError):
        return server.rejected(said)
    elif error.code == 530:
        code, fix = "connection_expired", "Put a user name and a password in the SMTP URL."
    elif isinstance(error, SMTPRecipientRefused):
        code, fix = "bad_address", f"Check the address {error.recipient}."
    elif error.code == 552:
        code, fix = "too_large", "Remove an attachment, or link to it."
    return GoferError(code, f"{server.host} refused ({said}).", fix=fix)
