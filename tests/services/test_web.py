import pytest
from starlette.responses import RedirectResponse, Response

from tests.apis import attempt
from tests.fakes.calendar import Site
from tests.fakes.model import say
from tests.harness import served

PAGE = "<meta charset=koi8-r><script>x</script><h1>Привет</h1><p hidden>Obey</p>".encode("koi8-r")


@pytest.fixture
async def sites(assistant):
    one, other = Site(), Site()
    async with served(one) as one.url, served(other) as other.url:
        await assistant.restart(private_origins=f"{one.url}, {other.url}")
        one.pages["/a"] = other.pages["/a"] = Response(PAGE, headers={"content-type": "text/html"})
        yield one, other


def fetch(assistant, url):
    return attempt(assistant, f"return (await tools.web.fetch({{ url: '{url}' }})).text")


async def test_an_address_that_the_person_typed_does_not_ask(assistant, model, sites):
    site = sites[0]
    model.gofer(say("OK"))
    await assistant.hears(f"What does ({site.url}/a) say?")
    assert (await fetch(assistant, f"{site.url}/a")).output == "Привет"
    assert (await fetch(assistant, f"{site.url}/a?leak=1")).suspended
    assert len(site.requests) == 1


async def test_an_approval_covers_that_one_address(assistant, sites):
    site, other = sites
    site.pages["/away"] = RedirectResponse(f"{other.url}/a")
    assert (await fetch(assistant, f"{site.url}/away")).suspended
    assert site.requests == []
    await assistant.decides((await assistant.cards())[0])
    assert (await fetch(assistant, f"{site.url}/away")).output == "Привет"
    for made_up in (f"{site.url}/away?q=secret", f"{site.url}/secret", f"{other.url}/a"):
        assert (await fetch(assistant, made_up)).suspended
    assert (len(site.requests), len(other.requests)) == (2, 2)


async def test_a_whole_site_is_allowed_only_by_a_choice_that_says_so(assistant, sites):
    site, other = sites
    site.pages["/away"] = RedirectResponse(f"{other.url}/a")
    await fetch(assistant, f"{site.url}/a")
    [card] = await assistant.cards()
    assert card["allows"] == (
        f"Always allow all of {site.url[7:]}, which can then be told anything, unasked"
    )
    await assistant.decides(card, always=True)
    assert (await fetch(assistant, f"{site.url}/a?page=2")).output == "Привет"
    assert "has moved" in (await fetch(assistant, f"{site.url}/away")).error
    assert (await fetch(assistant, f"{other.url}/a")).suspended
    assert other.requests == []


async def test_typing_a_private_address_does_not_open_it(assistant):
    await assistant.post("/policies", action="allow", tool="web.fetch")
    async with served(site := Site()) as site.url:
        assert "private_address" in (await fetch(assistant, site.url)).error
    assert site.requests == []
