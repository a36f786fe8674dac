"""The guard on private addresses, as a transport that any `httpx2` client can use."""

import asyncio
from collections.abc import Collection
from functools import cache

import httpx2

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound.addresses import is_public, origin, parsed, resolve

# It is cached, since reading the certificates takes longer than a request.
ssl_context = cache(httpx2.create_ssl_context)


class GuardedTransport(httpx2.AsyncBaseTransport):
    """Connects to the very IP addresses that it checked, since a second look-up could differ."""

    def __init__(self, named: Collection[str]) -> None:
        self._named = set(map(origin, named))
        # Each origin has its own pool, since connections are keyed by IP address and not by name.
        self._pools: dict[str, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = parsed(request.url)
        *others, last = await resolve(url)
        if origin(url) not in self._named and not all(map(is_public, [*others, last])):
            raise GoferError(
                "private_address",
                f"{url.host} is a private address that you did not name, so it was not contacted.",
                fix=f"The owner can add {origin(url)} to GOFER_PRIVATE_ORIGINS.",
            )
        for address in others:
            try:
                return await self._send(request, address)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return await self._send(request, last)

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    async def _send(self, request: httpx2.Request, address: str) -> httpx2.Response:
        url, trust = request.url, await asyncio.to_thread(ssl_context)
        if origin(url) not in self._pools:
            self._pools[origin(url)] = httpx2.AsyncHTTPTransport(trust)
        headers = request.headers.copy()
        headers.update({"Host": url.netloc.decode(), "Accept-Encoding": "gzip"})
        options = {"timeout": {"connect": 5}, **request.extensions}
        pinned = httpx2.Request(
            request.method,
            url.copy_with(host=address),
            headers=headers,
            stream=request.stream,
            extensions=options | {"sni_hostname": url.raw_host.decode()},
        )
        response = await self._pools[origin(url)].handle_async_request(pinned)
        if response.headers.get("content-encoding", "gzip").lower() not in ("gzip", "identity"):
            await response.aclose()
            raise httpx2.DecodingError("Layers of compression could fill memory in one chunk.")
        return response
