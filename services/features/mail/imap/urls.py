"""Parses mail server URLs as people paste them, and builds them from the fields of a form.

`urlsplit` is not used, because it would cut a URL at a `/` or a `#` in the password.
"""

import ipaddress
import re
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound.addresses import check_peer
from gofer.services.features.mail.imap import known_services
from gofer.services.features.mail.imap.known_services import MailService, Security

PORTS = {"imap": 143, "imaps": 993, "smtp": 587, "smtps": 465}
_HOST = r"[\w-]+(?:\.[\w-]+)*\.?|\[[0-9a-f:.]+\]"
_URL = re.compile(
    r"(?P<scheme>\w+)(?P<starttls>\+starttls)?://(?:(?P<user>[^:]*)(?::(?P<password>.*?))?@)??"
    rf"(?P<host>{_HOST})(?::(?P<port>[0-9]{{1,5}}))?"
    r"/?(?:\?(?P<options>(?:from|fingerprint)=[^\s&]+(?:&(?:from|fingerprint)=[^\s&]+)?))?",
    re.I,
)


@dataclass(frozen=True)
class MailServer:
    protocol: str
    host: str
    port: int
    tls: bool  # TLS starts at the first byte. Otherwise STARTTLS is used.
    user: str
    password: str = field(repr=False)
    address: str
    requires_starttls: bool = False  # Even if the server is on this machine.
    fingerprint: str = ""  # The SHA-256 of the one certificate that is trusted, if it is pinned.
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

    @property
    def may_be_unencrypted(self) -> bool:
        return self.local and not self.requires_starttls and not self.fingerprint

    @property
    def place(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def service(self) -> MailService | None:
        return known_services.by_server(self.host, self.port)

    def quoting(self, said: object) -> str:
        """What the server said, shortened and without the password."""
        text = " ".join(str(said).split())
        return (text.replace(self.password, "[password]") if self.password else text)[:300]


def parse_url(url: str, protocol: str) -> MailServer:
    def bad(fault: str) -> GoferError:
        fix = f"Write it as {protocol}s://user:password@host, with :port if it is unusual."
        return GoferError("bad_setting", f"The {protocol.upper()} URL {fault}.", fix=fix)

    parts = _URL.fullmatch(url.strip())
    if not parts or (scheme := parts["scheme"].lower()) not in (protocol, f"{protocol}s"):
        raise bad("cannot be read")
    options = dict(one.partition("=")[::2] for one in (parts["options"] or "").split("&"))
    options = {name.lower(): _unquoted(value) for name, value in options.items()}
    user, password = (_unquoted(parts[name] or "") for name in ("user", "password"))
    sender, fingerprint = options.get("from"), options.get("fingerprint", "")
    if fingerprint and not re.fullmatch("[0-9a-f]{64}", fingerprint := _plain_hex(fingerprint)):
        raise bad("has a fingerprint that is not a SHA-256")
    if (protocol == "imap" or user or password) and not (user and password):
        raise bad("needs a user name and a password")
    if not f"{user}{password}{sender or ''}".isprintable():
        raise bad("has a control character in it")
    if sender and not _is_address(sender):
        raise bad("has no address after ?from=")
    host, port = parts["host"].strip("[]").lower(), int(parts["port"] or PORTS[scheme])
    if not 0 < port < 65536:
        raise bad("has an impossible port")
    address = user if _is_address(user) else sender or f"{user}@{host}"
    starttls = bool(parts["starttls"])
    tls = not starttls and (scheme.endswith("s") or port == PORTS[f"{protocol}s"])
    return MailServer(protocol, host, port, tls, user, password, address, starttls, fingerprint)


def build_url(
    protocol: str,
    server: str,
    security: Security | None,
    user: str,
    password: str,
    *,
    address: str = "",
    fingerprint: str = "",
) -> str:
    """The URL of `host` or `host:port`. Without `security`, the port decides on the encryption."""
    typed = server.strip().rstrip("/")
    place = re.fullmatch(rf"(?:{_HOST})(?::(?P<port>[0-9]{{1,5}}))?", typed, re.I)
    if not place or not 0 < int(place["port"] or 1) < 65536:
        message = f"The name or the port of the {protocol.upper()} server cannot be read."
        raise GoferError("bad_setting", message, fix="Write it as host or host:port.")
    if security == "starttls":
        scheme = f"{protocol}+starttls"
    elif security == "tls" or place["port"] in (None, str(PORTS[f"{protocol}s"])):
        scheme = f"{protocol}s"
    else:
        scheme = protocol
    options = {"from": address, "fingerprint": fingerprint}
    query = "&".join(f"{name}={quote(value)}" for name, value in options.items() if value)
    login = f"{quote(user, safe='')}:{quote(password, safe='')}"
    return f"{scheme}://{login}@{place[0]}{'?' if query else ''}{query}"


def _plain_hex(text: str) -> str:
    return text.replace(":", "").lower() or text


def _is_address(text: str) -> bool:
    return bool(re.fullmatch(r"[^@\s]+@[^@\s]+", text))


def _unquoted(text: str) -> str:
    """Decodes percent-encoding. Text that is not valid as such is taken as it was pasted."""
    with suppress(UnicodeDecodeError):
        if not re.search("%(?![0-9a-fA-F]{2})", text):
            return unquote(text, errors="strict")
    return text
