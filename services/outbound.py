"""Requests to addresses from outside. They reach a private one only if the person named it."""

import asyncio
import re
import socket
from collections.abc import Collection, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING

from services.errors import GoferError

if TYPE_CHECKING:
    import httpx

MAX_REDIRECTS = 5
_PORTS = {"http": 80, "https": 443}
_CARRYING_IPV4 = [ip_network(net) for net in ("::/96", "::ffff:0:0/96", "64:ff9b::/96")]


@dataclass(frozen=True)
class Fetched:
    status: int
    headers: Mapping[str, str]
    body: bytes


async def fetch(
    url: str,
    *,
    named: Collection[str] = (),
    headers: Mapping[str, str] | None = None,
    max_bytes: int = 10_000_000,
    seconds: float = 20,
) -> Fetched:
    """GET `url`. The origins of the `named` URLs may be private. `headers` go only to its own.

    An error names the host alone, since the rest of an address can be a secret.
    """
    import httpx

    first = target = _parsed(url)
    allowed = {_origin(_parsed(each)) for each in named}
    own = httpx.Headers(headers)
    if first.userinfo:
        auth = httpx.BasicAuth(first.username, first.password)
        own = next(auth.auth_flow(httpx.Request("GET", first, headers=own))).headers
    try:
        async with asyncio.timeout(seconds):
            for _ in range(MAX_REDIRECTS + 1):
                addresses = await _resolve(target, private=_origin(target) in allowed)
                sent = own if _origin(target) == _origin(first) else {}
                answer = await _get(target, addresses, sent, max_bytes)
                if not 300 < answer.status < 400 or "location" not in answer.headers:
                    return answer
                target = _parsed(answer.headers["location"], target)
        cause = "it redirects too often"
    except TimeoutError:
        cause = f"it took over {seconds:g} seconds"
    except (socket.gaierror, UnicodeError):
        cause = "no such host was found"
    except (httpx.HTTPError, OSError) as error:
        untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
        cause = "its certificate is not trusted" if untrusted else type(error).__name__
    raise GoferError("unreachable", f"{target.host} could not be read: {cause}.")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if any(ip in network for network in _CARRYING_IPV4):
            ip = IPv4Address(ip.packed[-4:])
        elif ip.is_site_local:
            return False
        else:
            ip = ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def _parsed(text: str, base: "httpx.URL | None" = None) -> "httpx.URL":
    import httpx

    try:
        url = base.join(text) if base else httpx.URL(text)
        is_host = re.fullmatch(rb"[\w.:-]+", url.raw_host)
        if url.scheme in _PORTS and is_host and 0 < _origin(url)[2] < 65536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    what = f"{base.host} redirects to something that" if base else "That"
    raise GoferError("bad_url", f"{what} is not an http or https address.")


def _origin(url: "httpx.URL") -> tuple[str, str, int]:
    return url.scheme, url.raw_host.decode(), url.port or _PORTS[url.scheme]


async def _resolve(url: "httpx.URL", *, private: bool) -> list[str]:
    _, host, port = _origin(url)
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not private and not all(map(is_public, addresses)):
        message = f"{url.host} is a private address that you did not name, so it was not contacted."
        raise GoferError("private_address", message)
    return addresses


async def _get(
    url: "httpx.URL", addresses: list[str], headers: Mapping[str, str], max_bytes: int
) -> Fetched:
    """Connects to the addresses that were checked: a second look-up could give others."""
    import httpx

    sent = httpx.Headers({"User-Agent": "Gofer", "Accept": "*/*"})
    sent.update(headers)
    sent.update({"Host": url.netloc.decode(), "Accept-Encoding": "gzip"})
    options = {"sni_hostname": url.raw_host.decode(), "timeout": {"connect": 5}}
    pinned = url.copy_with(host=addresses[0])
    request = httpx.Request("GET", pinned, headers=sent, extensions=options)
    # A bare transport, since a client would log the address and obey proxy settings.
    async with await asyncio.to_thread(httpx.AsyncHTTPTransport) as transport:
        try:
            response = await transport.handle_async_request(request)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            if addresses[1:]:
                return await _get(url, addresses[1:], headers, max_bytes)
            raise
        async with aclosing(response):
            if response.headers.get("content-encoding", "gzip").lower() not in ("gzip", "identity"):
                raise httpx.DecodingError("Layers of compression could fill memory in one chunk.")
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > max_bytes:
                    raise GoferError("too_large", f"{url.host} sent over {max_bytes:,} bytes.")
    return Fetched(response.status_code, response.headers, bytes(body))
