"""Parses and resolves web addresses, and tells private ones from public ones."""

import asyncio
import re
import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING

from gofer.services.base.errors import GoferError

if TYPE_CHECKING:
    from httpx2 import URL

_PORTS = {"http": 80, "https": 443}
_CARRYING_IPV4 = [ip_network(net) for net in ("::/96", "::ffff:0:0/96", "64:ff9b::/96")]


def parsed(text: "str | URL", base: "URL | None" = None) -> "URL":
    from httpx2 import URL, InvalidURL

    try:
        url = base.join(text) if base else URL(text)
        is_host = re.fullmatch(rb"[\w.:-]+", url.raw_host)
        if url.scheme in _PORTS and is_host and 0 < (url.port or 1) < 65536 and url.port != 0:
            return url
    except (InvalidURL, ValueError):
        pass
    what = f"{base.host} redirects to something that" if base else "That"
    raise GoferError("bad_url", f"{what} is not an http or https address.")


def origin(address: "str | URL") -> str:
    """Returns an origin such as `https://example.com`, with the port only if it is unusual."""
    url = parsed(address)
    return f"{url.scheme}://{url.netloc.decode().lower()}".removesuffix(f":{_PORTS[url.scheme]}")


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


async def resolve(url: "URL") -> list[str]:
    host, port = url.raw_host.decode(), url.port or _PORTS[url.scheme]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        message = f"{url.host} could not be reached: no such host was found."
        raise GoferError("unreachable", message) from None
    return list(dict.fromkeys(str(each[4][0]) for each in found))


async def ip_addresses_of(named: Collection[str]) -> list[str]:
    """Returns the IP addresses of the hosts that the owner named."""
    found = await asyncio.gather(*(resolve(parsed(url)) for url in named), return_exceptions=True)
    return [number for numbers in found if isinstance(numbers, list) for number in numbers]


def check_peer(host: str, peer: str, named: Collection[str]) -> None:
    """Refuses a private peer of a connection that a library has opened, before it is used."""
    if not is_public(peer) and host.lower() not in (parsed(url).host for url in named):
        raise GoferError("private_address", "Only the owner can connect to a private address.")


async def refuse_private(host: str, named: Collection[str]) -> None:
    """Refuses a private host before a library connects to it. An unknown name is let through."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (OSError, ValueError):
        return
    for each in found:
        check_peer(host, str(each[4][0]), named)
