"""Hands a message to the SMTP server, once. Only a failure at its last line leaves any doubt."""

import asyncio
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import parseaddr
from typing import Any, cast

from aiosmtplib import (
    SMTP,
    SMTPAuthenticationError,
    SMTPDataError,
    SMTPException,
    SMTPRecipientRefused,
    SMTPResponseException,
    SMTPServerDisconnected,
    SMTPStatus,
)

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.imap import errors, tls
from gofer.services.features.mail.imap.urls import MailServer
from gofer.services.features.mail.mailbox import Claim, MaybeSent
from gofer.services.features.mail.mime.headers import joined
from gofer.services.features.mail.mime.message import parse
from gofer.services.features.mail.mime.raw_headers import recipients, without_bcc

DATA_TIMEOUT = 300
GREETING_SECONDS = 20


@asynccontextmanager
async def signed_in(server: MailServer) -> AsyncIterator[SMTP]:
    async with _opened(server, await asyncio.to_thread(tls.context_for, server)) as client:
        tls.check(server, _certificate_of(client))
        if client.is_ehlo_or_helo_needed:
            await client.ehlo()
        if server.user and (client.supports_extension("auth") or not server.local):
            if not client.supported_auth_methods:
                raise errors.takes_no_password(server)
            await client.login(server.user, server.password)
        yield client


async def certificate(server: MailServer, context: ssl.SSLContext) -> bytes | None:
    """Connects without signing in. Returns None if the server offers no encryption."""
    async with _opened(server, context) as client:
        return _certificate_of(client)


def _certificate_of(client: SMTP) -> bytes | None:
    link = client.get_transport_info("ssl_object")
    return link.getpeercert(binary_form=True) if link else None


@asynccontextmanager
async def _opened(server: MailServer, context: ssl.SSLContext) -> AsyncIterator[SMTP]:
    """A new connection, encrypted if the server can be."""
    client = SMTP(
        hostname=server.host,
        port=server.port,
        use_tls=server.tls,
        start_tls=False,  # STARTTLS must wait until the peer has been checked.
        tls_context=context,
        # Otherwise this machine's name would go into every mail's headers.
        local_hostname="[127.0.0.1]",
        timeout=30,
    )
    try:
        await asyncio.to_thread(server.check_name)
        await client.connect(timeout=GREETING_SECONDS)
        server.check_peer(client.get_transport_info("peername")[0])
        await client.ehlo()
        if not server.tls and client.supports_extension("starttls"):
            await client.starttls()
        yield client
        with suppress(SMTPException, OSError):
            await client.quit(timeout=2)
    except SMTPResponseException as error:
        raise _refusal(server, error) from None
    except (SMTPException, OSError, UnicodeError) as error:
        raise errors.failure(server, error) from None
    finally:
        client.close()


async def send(server: MailServer, own_address: str, raw: bytes, claim: Claim | None) -> list[str]:
    """Returns the recipients that were refused while others were taken."""
    mime = parse(raw, headers_only=True)
    everyone, sender = recipients(mime), parseaddr(joined(mime, "From"))[1] or own_address
    data = without_bcc(raw)
    try:
        async with signed_in(server) as client:
            refused = await _envelope(client, server, sender, everyone, data)
            await _upload(client, data)
            if claim:
                await claim()
            await _commit(client, server)
    except MaybeSent:
        raise
    except GoferError as error:
        raise GoferError(error.code, f"Nothing was sent. {error}") from None
    return refused


async def _envelope(
    client: SMTP, server: MailServer, sender: str, everyone: list[str], data: bytes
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


async def _upload(client: SMTP, data: bytes) -> None:
    """Sends all but the final dot, without which a server delivers nothing.

    The library's `data` would send the dot too, and leave no moment for the claim.
    """
    answer = await client.execute_command(b"DATA")
    if answer.code != SMTPStatus.start_input:
        raise SMTPDataError(answer.code, answer.message)
    lines = b"".join(line + b"\r\n" for line in data.splitlines())
    if client.protocol:
        client.protocol.write(re.sub(rb"(?m)^\.", b"..", lines))
    async with asyncio.timeout(DATA_TIMEOUT):
        while client.is_connected and cast(Any, client.transport).get_write_buffer_size():
            await asyncio.sleep(0.02)


async def _commit(client: SMTP, server: MailServer) -> None:
    """Sends the final dot. Nothing here waits before it is written, so the claim is still fresh."""
    if not client.is_connected:
        raise SMTPServerDisconnected("Connection lost")
    try:
        answer = await client.execute_command(b".", timeout=DATA_TIMEOUT)
        if answer.code != SMTPStatus.completed:
            raise SMTPDataError(answer.code, answer.message)
    except Exception as error:
        if isinstance(error, SMTPDataError) and 400 <= error.code < 600:
            raise
        message = f"{server.host} did not confirm the send ({server.quoting(error)})."
        fix = "The mail may have left: check before sending it again."
        raise MaybeSent("mail_unavailable", message, fix=fix) from None


def _spelled(address: str, wide: bool) -> str:
    name, at, domain = address.rpartition("@")
    return address if wide or domain.isascii() else name + at + domain.encode("idna").decode()


def _refusal(server: MailServer, error: SMTPResponseException) -> GoferError:
    said = server.quoting(f"{error.code} {error.message}")
    code, fix = "mail_refused", ""
    if error.code == SMTPStatus.invalid_response:
        return errors.failure(server, error)
    if error.code < 500:
        limited = any(word in said.lower() for word in ("rate", "limit", "too many"))
        code, fix = "rate_limited" if limited else "mail_unavailable", "Try again later."
    elif isinstance(error, SMTPAuthenticationError):
        return errors.rejected(server, said)
    elif error.code == 530:
        code, fix = "connection_expired", "Put a user name and a password in the SMTP URL."
    elif isinstance(error, SMTPRecipientRefused):
        code, fix = "bad_address", f"Check the address {error.recipient}."
    elif error.code == 552:
        code, fix = "too_large", "Remove an attachment, or link to it."
    return GoferError(code, f"{server.host} refused ({said}).", fix=fix)
