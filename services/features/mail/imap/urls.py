"""Parses mail server URLs as people paste them, and words the errors of connecting to one.

`urlsplit` is not used, because it would cut a URL at a `/` or a `#` in the password.
"""

import ipaddress
import re
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound.addresses import check_peer

PORTS = {"imap": 143, "imaps": 993, "smtp": 587, "smtps": 465}
_URL = re.compile(
    r"(?P<scheme>\w+)://(?:(?P<user>[^:]*)(?::(?P<password>.*?))?@)??"
    r"(?P<host>[\w-]+(?:\.[\w-]+)*\.?|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?"
    r"/?(?:\?from=(?P<sender>[^\s&]+))?",
    re.I,
)


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    tls: bool  # TLS starts at the first byte. Otherwise STARTTLS is used.
    user: str
    password: str = field(repr=False)
    address: str
    # The only private origins that may be reached. None allows any.
    private: tuple[str, ...] | None = None

    def check_name(self) -> None:
        """Refuses a name that resolves to a private address, before connecting. This blocks."""
        if self.private is not None:
            for *_, place in socket.getaddrinfo(self.host, None):
                self.check_peer(str(place[0]))

    def check_peer(self, number: str) -> None:
        """Checks the address once connected, since a name can resolve differently each time."""
        if self.private is not None:
            check_peer(self.host, number, self.private)

    @property
    def local(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self.host).is_loopback
        return self.host == "localhost"

    def quoting(self, said: object) -> str:
        """What the server said, shortened and without the password."""
        text = " ".join(str(said).split())
        return (text.replace(self.password, "[password]") if self.password else text)[:300]

    def failure(self, error: BaseException) -> GoferError:
        """The error for a connection that could not be made or kept."""
        place, cause = f"{self.host}:{self.port}", error.__cause__ or error
        if isinstance(cause, ssl.SSLCertVerificationError):
            message = f"The certificate of {place} cannot be trusted ({cause.verify_message})."
            return GoferError("mail_refused", message, fix="Check the server's name.")
        if isinstance(cause, ssl.SSLError) and cause.reason == "WRONG_VERSION_NUMBER":
            fix = "Check the port, or use imap:// or smtp:// for STARTTLS."
            return GoferError("mail_refused", f"{place} does not start with TLS.", fix=fix)
        message = f"The connection to {place} failed ({self.quoting(error) or 'no answer'})."
        fix = "Try again later, or check the mail server's name and port."
        return GoferError("mail_unavailable", message, fix=fix)

    def unencrypted(self) -> GoferError:
        message = f"{self.host}:{self.port} offers no encryption, so Gofer did not sign in."
        return GoferError("mail_refused", message, fix="Use imaps:// or smtps://.")

    def rejected(self, said: object) -> GoferError:
        message = f"{self.host} does not accept the password of {self.user} ({self.quoting(said)})."
        fix = "Connect the account again in Settings; most providers want an app password."
        return GoferError("connection_expired", message, fix=fix)


def parse_url(url: str, protocol: str) -> MailServer:
    def bad(fault: str) -> GoferError:
        fix = f"Write it as {protocol}s://user:password@host, with :port if it is unusual."
        return GoferError("bad_setting", f"The {protocol.upper()} URL {fault}.", fix=fix)

    parts = _URL.fullmatch(url.strip())
    if not parts or (scheme := parts["scheme"].lower()) not in (protocol, f"{protocol}s"):
        raise bad("cannot be read")
    user, password, sender = (_unquoted(parts[n] or "") for n in ("user", "password", "sender"))
    if (protocol == "imap" or user or password) and not (user and password):
        raise bad("needs a user name and a password")
    if not f"{user}{password}{sender}".isprintable():
        raise bad("has a control character in it")
    if sender and not _is_address(sender):
        raise bad("has no address after ?from=")
    host, port = parts["host"].strip("[]").lower(), int(parts["port"] or PORTS[scheme])
    if not 0 < port < 65536:
        raise bad("has an impossible port")
    address = user if _is_address(user) else sender or f"{user}@{host}"
    tls = scheme.endswith("s") or port == PORTS[f"{protocol}s"]
    return MailServer(host, port, tls, user, password, address)


def _is_address(text: str) -> bool:
    return bool(re.fullmatch(r"[^@\s]+@[^@\s]+", text))


def _unquoted(text: str) -> str:
    """Decodes percent-encoding. Text that is not valid as such is taken as it was pasted."""
    with suppress(UnicodeDecodeError):
        if not re.search("%(?![0-9a-fA-F]{2})", text):
            return unquote(text, errors="strict")
    return text
