"""Tries a mail server without signing in, and describes a certificate that the person may pin."""

import asyncio
import ssl

from gofer.services.base.json_shape import JsonShape
from gofer.services.features.mail.imap import errors, tls
from gofer.services.features.mail.imap.urls import MailServer


class UnknownCertificate(JsonShape):
    """A certificate that no known authority has signed. `fingerprint` is its SHA-256."""

    server: str
    fingerprint: str
    subject: str
    issuer: str
    expires: str


async def unknown_certificate(server: MailServer) -> UnknownCertificate | None:
    """Returns None if the server is trusted as it is, and raises if a pin would not mend it.

    A certificate for another name or an expired one is not offered, and neither is any that claims
    to be a large provider's.
    """
    from cryptography import x509

    context = await asyncio.to_thread(tls.context_for, server)
    try:
        tls.check(server, await _certificate(server, context))
    except errors.UntrustedCertificate as error:
        if server.service and not server.local:
            raise
        if not (data := await _certificate(server, tls.unverified_context())):
            raise
        try:
            certificate = x509.load_der_x509_certificate(data)
            subject, issuer = certificate.subject, certificate.issuer
        except (ValueError, x509.InvalidVersion):
            raise error from None
        if not error.has_unknown_issuer and subject != issuer:
            raise
        return {
            "server": server.place,
            "fingerprint": bytes.fromhex(tls.fingerprint_of(data)).hex(":").upper(),
            "subject": subject.rfc4514_string()[:200],
            "issuer": issuer.rfc4514_string()[:200],
            "expires": certificate.not_valid_after_utc.isoformat(),
        }
    return None


async def _certificate(server: MailServer, context: ssl.SSLContext) -> bytes | None:
    from gofer.services.features.mail.imap import pool, smtp  # They are slow to import.

    if server.protocol == "imap":
        return await asyncio.to_thread(pool.certificate, server, context)
    return await smtp.certificate(server, context)
