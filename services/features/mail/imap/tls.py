"""Decides whether a mail server's certificate is trusted: by an authority, or by its pin."""

import hashlib
import ssl

from gofer.services.features.mail.imap import errors
from gofer.services.features.mail.imap.urls import MailServer


def context_for(server: MailServer) -> ssl.SSLContext:
    """A context for one connection. `check` must follow its handshake. This blocks."""
    if server.fingerprint:
        return unverified_context()
    # This trusts what HTTPS requests do. Python's own default finds no authorities on some Macs.
    from httpx2 import create_ssl_context

    return create_ssl_context()


def unverified_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def check(server: MailServer, certificate: bytes | None) -> None:
    """Raises unless the password may be sent. `certificate` is None if there is no TLS."""
    if certificate is None:
        if not server.may_be_unencrypted:
            raise errors.unencrypted(server)
    elif server.fingerprint and fingerprint_of(certificate) != server.fingerprint:
        raise errors.changed_certificate(server)


def fingerprint_of(certificate: bytes) -> str:
    return hashlib.sha256(certificate).hexdigest()
