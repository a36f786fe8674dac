"""One request, with its redirects, read whole within caps on size and time."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound.addresses import origin, parsed
from gofer.services.base.outbound.redaction import Scrubber

if TYPE_CHECKING:
    from httpx2 import URL, AsyncBaseTransport, Request

MAX_REDIRECTS = 5


@dataclass(frozen=True)
class FetchResult:
    status: int
    headers: Mapping[str, str]  # by names in lower case
    body: bytes
    url: str = ""  # after redirects


@dataclass(frozen=True, repr=False)
class Signature:
    """What signs a request in. It goes to its `origin` alone, and never follows a redirect."""

    origin: str
    headers: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    secrets: tuple[str, ...] = ()  # to be scrubbed from whatever comes back

    def sign(self, request: "Request") -> None:
        if origin(request.url) != self.origin:
            return
        request.headers.update(self.headers)
        if self.cookies:
            ours = [f"{name}={value}" for name, value in self.cookies.items()]
            theirs = request.headers.get_list("cookie")
            request.headers["cookie"] = "; ".join([*ours, *theirs])
        if self.query:
            ours = [urlencode(self.query, quote_via=quote)]
            query = "&".join(filter(None, [request.url.query.decode(), *ours]))
            request.url = request.url.copy_with(query=query.encode())


async def fetch(
    url: str,
    *,
    method: str = "GET",
    body: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    signature: Signature | None = None,
    named: Collection[str] = (),
    follow: bool = True,
    changes: bool = False,
    max_bytes: int = 10_000_000,
    seconds: float = 20,
) -> FetchResult:
    """The origins of the `named` URLs may be private. `headers` and `body` go only to its own.

    The error's code is `unreachable` if the request was not sent, and `no_answer` if it may have
    been carried out. A GET is simply `unreachable`, unless it `changes` something.
    """
    import httpx2

    from gofer.services.base.outbound.transport import GuardedTransport

    first = target = parsed(url)
    own = httpx2.Headers(headers)
    if first.userinfo:
        auth = httpx2.BasicAuth(first.username, first.password)
        own = next(auth.auth_flow(httpx2.Request("GET", first, headers=own))).headers
    code = "unreachable" if method == "GET" and not changes else "no_answer"
    answer, scrubber = None, Scrubber()
    scrubber.add(*signature.secrets if signature else ())
    try:
        # A bare transport, since a client would log the address and obey proxy settings.
        async with asyncio.timeout(seconds), GuardedTransport(named) as transport:
            for _ in range(MAX_REDIRECTS + 1):
                sent = httpx2.Headers({"User-Agent": "Gofer", "Accept": "*/*"})
                sent.update(own if origin(target) == origin(first) else {})
                request = httpx2.Request(method, target, headers=sent, content=body)
                if signature and not answer:
                    signature.sign(request)
                answer = await _read(transport, request, target, max_bytes)
                onward = _redirect_target(answer, method, target, scrubber) if follow else None
                if onward is None:
                    return answer
                target = onward
        cause = "it redirects too often"
    except TimeoutError:
        cause = f"it took over {seconds:g} seconds"
    except (httpx2.HTTPError, OSError) as error:
        cause = cause_of(error)
        if not answer and isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            code = "unreachable"
    raise GoferError(code, f"{target.host} could not be read: {cause}.")


def cause_of(error: Exception) -> str:
    """In words of our own, since a library's may quote the address."""
    import httpx2

    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "its certificate is not trusted"
    if isinstance(error, httpx2.TimeoutException):
        return "it did not answer in time"
    if isinstance(error, httpx2.DecodingError):
        return "its answer cannot be unpacked"
    is_unopened = isinstance(error, httpx2.ConnectError)
    return "no connection could be made" if is_unopened else "the connection broke off"


def _redirect_target(
    answer: FetchResult, method: str, url: "URL", scrubber: Scrubber
) -> "URL | None":
    """A write is repeated only where it was meant to go, and is not followed once it is done."""
    if not 300 < answer.status < 400 or "location" not in answer.headers:
        return None
    location = scrubber.json(answer.headers["location"])  # it often repeats the query, key and all
    if method in ("GET", "HEAD"):
        return parsed(location, url)
    if answer.status in (307, 308):
        target = parsed(location, url)
        return target if origin(target) == origin(url) else None
    return None


async def _read(
    transport: "AsyncBaseTransport", request: "Request", url: "URL", max_bytes: int
) -> FetchResult:
    async with aclosing(await transport.handle_async_request(request)) as response:
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > max_bytes:
                raise GoferError("too_large", f"{url.host} sent over {max_bytes:,} bytes.")
    return FetchResult(response.status_code, dict(response.headers), bytes(body), str(url))
