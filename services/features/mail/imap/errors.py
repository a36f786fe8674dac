"""Words the failures of connecting and signing in, each with its cause and the next step."""

import re
import socket
import ssl
from collections.abc import Iterator

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.imap.urls import MailServer

_USUAL_PORTS = "IMAP is usually on port 993, and SMTP on 465 or 587."
_NOT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE", "PACKET_LENGTH_TOO_LONG")
_OTHER_PROTOCOL = re.compile(r"unexpected response: b.(220|\+OK|HTTP)|Malformed SMTP response")
_NEEDS_APP_PASSWORD = re.compile(r"app(lication)?[ -](specific )?password|web browser", re.I)
_SWITCHED_OFF = re.compile(
    r"enable (IMAP|SMTP)|not enabled for (IMAP|SMTP)|(IMAP|SMTP)[\w ]{0,30} (disabled|not enabled)",
    re.I,
)
_WRONG_PASSWORD = re.compile("invalid credentials|password is incorrect", re.I)


class UntrustedCertificate(GoferError):
    """No authority that this machine trusts vouches for the certificate under that name."""

    def __init__(self, server: MailServer, cause: ssl.SSLCertVerificationError) -> None:
        reason = getattr(cause, "verify_message", None) or str(cause)
        # These are OpenSSL's codes for a self-signed certificate and for an unknown issuer.
        self.has_unknown_issuer = getattr(cause, "verify_code", None) in (18, 19, 20, 21)
        if server.service and not server.local:
            fix = "Something may be intercepting the connection. Check the network and the clock."
        elif "expired" in reason or "not yet valid" in reason:
            fix = "Check this machine's clock, or ask whoever runs the server to renew it."
        elif "mismatch" in reason:
            fix = "It is for another name, so check the server's name with your provider."
        else:
            fix = "If the server is your own, you can trust it on the Connections page."
        message = (
            f"The certificate of {server.place} cannot be trusted ({reason.rstrip('.')}),"
            " so the password was not sent."
        )
        super().__init__("mail_refused", message, fix=fix)


def failure(server: MailServer, error: BaseException) -> GoferError:
    """The error for a connection that could not be made or kept."""
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return UntrustedCertificate(server, cause)
        if isinstance(cause, ssl.SSLError) and getattr(cause, "reason", None) in _NOT_TLS:
            fix = "Check the port, or choose STARTTLS, which is imap:// or smtp:// in a URL."
            return GoferError("mail_refused", f"{server.place} does not start with TLS.", fix=fix)
        if isinstance(cause, socket.gaierror):
            message = f"No server named {server.host} was found."
            return GoferError("mail_unavailable", message, fix="Check its name, and the network.")
        if isinstance(cause, ConnectionRefusedError):
            fix = f"Check the port, or try again later. {_USUAL_PORTS}"
            if server.local:
                fix = server.service.advice if server.service else f"Start the server. {fix}"
            return GoferError("mail_unavailable", f"Nothing answers at {server.place}.", fix=fix)
        if isinstance(cause, TimeoutError):
            fix = "Try again later, or check the port."
            if not server.tls:
                fix += " If that port starts with TLS, choose TLS in place of STARTTLS."
            message = f"{server.place} did not answer in time."
            return GoferError("mail_unavailable", message, fix=fix)
    if _OTHER_PROTOCOL.search(str(error)):
        message = f"{server.place} is another kind of server."
        return GoferError("mail_refused", message, fix=f"Check the port. {_USUAL_PORTS}")
    message = f"The connection to {server.place} failed ({server.quoting(error) or 'no answer'})."
    fix = "Try again later, or check the mail server's name and port."
    return GoferError("mail_unavailable", message, fix=fix)


def unencrypted(server: MailServer) -> GoferError:
    message = f"{server.place} offers no encryption, so the password was not sent."
    fix = "Use its TLS port, which is usually 993 for IMAP and 465 for SMTP."
    return GoferError("mail_refused", message, fix=fix)


def changed_certificate(server: MailServer) -> GoferError:
    message = (
        f"The certificate of {server.place} is not the one that you trusted,"
        " so the password was not sent."
    )
    fix = "If you know why it changed, connect the mailbox again and trust the new one."
    return GoferError("connection_expired", message, fix=fix)


def takes_no_password(server: MailServer) -> GoferError:
    fix = "That is the only way that Gofer has, so ask whoever runs the server to allow it."
    if server.service and not server.service.takes_password:
        fix = server.service.advice
    message = f"{server.host} does not allow signing in with a password."
    return GoferError("connection_expired", message, fix=fix)


def rejected(server: MailServer, answer: object) -> GoferError:
    """The error for a sign-in that the server has refused with this answer."""
    said, service = server.quoting(answer), server.service
    if service and not service.takes_password:
        return takes_no_password(server)
    advice = "Many providers want an app password, which you make in the account's settings."
    if service:
        advice = service.advice + (f" See {service.help_url}" if service.help_url else "")
    if _NEEDS_APP_PASSWORD.search(said):
        message = f"{server.host} wants an app password for {server.user}, not the usual password."
        fix = f"Make one, and connect the mailbox with that. {advice}"
    elif _SWITCHED_OFF.search(said) and not _WRONG_PASSWORD.search(said):
        message = f"Access for mail programs is switched off for {server.user} ({said})."
        fix = "Switch on IMAP and SMTP in the mailbox's settings, or ask its administrator to."
    else:
        message = f"{server.host} does not accept the password of {server.user} ({said})."
        fix = f"Check the user name and the password, and connect the mailbox again. {advice}"
    return GoferError("connection_expired", message, fix=fix)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
