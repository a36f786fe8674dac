"""Makes the request that a binding and a script's arguments describe."""

from functools import partial
from typing import Any
from urllib.parse import quote

from gofer.services.base.outbound import FetchResult
from gofer.services.extensions.sources import payloads
from gofer.services.extensions.sources.link import Link
from gofer.services.extensions.sources.openapi import encoding, paths, styles

# `allowReserved` leaves these unescaped. Characters that would end the value are not among them.
_RESERVED = ":/?@!$'()*,[]"


async def send(
    link: Link,
    binding: dict[str, Any],
    arguments: dict[str, Any],
    body: tuple[str, bytes] | None = None,
) -> FetchResult:
    """Sends the request. An encoded `body`, if given, replaces the one among the arguments."""
    headers = _headers(binding, arguments)
    if not body and "body" in binding and "body" in arguments:
        body = encoding.encoded(binding["body"], arguments["body"])
    if body:
        headers["Content-Type"] = payloads.header(body[0], "the body's type")
    server, _, own = binding["server"].partition("#")[0].partition("?")
    given = _pairs("query", binding, arguments)
    named = {pair.partition("=")[0] for pair in given}
    fixed = [pair for pair in binding.get("query", "").split("&") if "{" not in pair]
    fixed = [pair for pair in fixed if pair.partition("=")[0] not in named]
    query = "&".join(filter(None, [own, *fixed, *given]))
    url = server.rstrip("/") + paths.filled(binding, arguments) + (f"?{query}" if query else "")
    answer = await link.request(binding["method"], url, headers, body[1] if body else None)
    if not 200 <= answer.status < 300:
        raise payloads.failure(link.source.name, answer)
    return answer


def _given(place: str, binding: dict[str, Any], arguments: dict[str, Any]) -> list[Any]:
    here = [how for how in binding["parameters"] if how["in"] == place]
    return [(how, arguments[how["key"]]) for how in here if arguments.get(how["key"]) is not None]


def _pairs(place: str, binding: dict[str, Any], arguments: dict[str, Any]) -> list[str]:
    found = []
    for how, value in _given(place, binding, arguments):
        escape = partial(quote, safe=_RESERVED if how.get("allowReserved") else "")
        found += styles.pairs(how["name"], value, how, escape)
    return [f"{name}={value}" for name, value in found]


def _headers(binding: dict[str, Any], arguments: dict[str, Any]) -> dict[str, str]:
    headers = {
        how["name"]: payloads.header(styles.single(how["name"], value, how, str), how["key"])
        for how, value in _given("header", binding, arguments)
    }
    if cookies := _pairs("cookie", binding, arguments):
        headers["Cookie"] = "; ".join(cookies)
    if accept := binding.get("accept"):
        headers["Accept"] = payloads.header(accept, "the answer's type")
    return headers
