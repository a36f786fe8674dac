import asyncio
import gzip
import socket

import pytest
from starlette.responses import RedirectResponse, Response

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import fetch, is_public
from tests.fakes.calendar import Site
from tests.harness import served


@pytest.fixture
async def sites():
    one, other = Site(), Site()
    async with served(one) as one.url, served(other) as other.url:
        yield one, other


async def refusal(url, **options):
    with pytest.raises(GoferError) as caught:
        await fetch(url, **options)
    assert "s3cret" not in str(caught.value)
    return caught.value.code


def test_private_addresses_are_known_however_they_are_written():
    private = "127.0.0.1 10.1.2.3 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1"
    private += " fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert [each for each in private.split() if is_public(each)] == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


async def test_a_private_address_is_reached_only_if_the_person_named_it(sites):
    site, _ = sites
    site.pages = {"/a": RedirectResponse("/b"), "/b": b"hello"}
    assert await refusal(f"{site.url}/s3cret") == "private_address"
    assert site.requests == []
    assert (await fetch(f"{site.url}/a", named=[site.url])).body == b"hello"


async def test_naming_an_origin_does_not_name_where_it_redirects(sites):
    site, other = sites
    site.pages["/"] = RedirectResponse(f"{other.url}/s3cret")
    assert await refusal(site.url, named=[site.url]) == "private_address"
    assert other.requests == []


async def test_credentials_stay_with_their_origin(sites):
    site, other = sites
    site.pages["/"] = RedirectResponse(other.url)
    url = site.url.replace("//", "//me:pw@")
    await fetch(url, named=[url, other.url], headers={"X-Key": "1"})
    assert site.requests[0].headers["authorization"] == "Basic bWU6cHc="
    assert not {"authorization", "x-key"} & set(other.requests[0].headers)


async def test_a_name_is_looked_up_once_so_it_cannot_be_rebound(sites, monkeypatch):
    site, real, asked = sites[0], socket.getaddrinfo, []

    def look_up(host, *rest, **options):
        asked.append(host)
        return real("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    url = site.url.replace("127.0.0.1", "calendar.test")
    await fetch(url, named=[url])
    assert [host for host in asked if host != "127.0.0.1"] == ["calendar.test"]
    assert site.requests[0].url.hostname == "calendar.test"


async def test_size_time_and_redirects_are_capped(sites):
    site, ended = sites[0], asyncio.Event()
    site.pages = {
        "/packed": Response(gzip.compress(b"0" * 100_000), headers={"Content-Encoding": "gzip"}),
        "/loop": RedirectResponse("/loop"),
        "/away": RedirectResponse("ftp:s3cret"),
        "/slow": lambda *_: ended.wait(),
    }
    assert await refusal(f"{site.url}/packed", named=[site.url], max_bytes=5000) == "too_large"
    assert await refusal(f"{site.url}/loop", named=[site.url]) == "unreachable"
    assert await refusal(f"{site.url}/away", named=[site.url]) == "bad_url"
    assert await refusal(f"{site.url}/slow", named=[site.url], seconds=0.2) == "unreachable"
    ended.set()


@pytest.mark.parametrize("url", ["", "s3cret", "file:///s3cret", "http://", "http://[s3cret"])
async def test_what_is_not_a_web_address_is_refused(url):
    assert await refusal(url) == "bad_url"
