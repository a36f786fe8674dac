"""How the time to read mail grows with its size, for usual mail and for hostile text."""

import time
from collections.abc import AsyncIterator, Callable
from functools import partial

from benchmarks.common import Figure, gofer, ratio, timed
from gofer.services.base.text import html
from tests.harness import Assistant
from tests.mail import connect, fake_composio
from tests.services.mail.hostile import PARSERS
from tests.services.mail.samples import content_of, raw_mail

SMALL = 3000
FLOOR = 0.002  # A time below this is mostly noise, and no stall.
STORY = """<table><tr><td class="story"><h2>News</h2><p style="color:#333">We are writing about the
    services that you used. <a href="https://x.example/a?b=c">More</a></p></td></tr></table>"""


def cpu_seconds(work: Callable[[], object]) -> float:
    samples = []
    for _ in range(3):
        start = time.process_time()
        work()
        samples.append(time.process_time() - start)
    return min(samples)


def worst_growth(read: Callable[[str], object], pieces: list[str]) -> tuple[float, float]:
    """Repeats each piece after an open quote. Gives the two times of the one that grows most."""

    def seconds(piece: str, size: int) -> float:
        return cpu_seconds(partial(read, '"' + piece * (size // len(piece))))

    pairs = [(seconds(piece, 10 * SMALL), max(seconds(piece, SMALL), FLOOR)) for piece in pieces]
    return max(pairs, key=lambda pair: pair[0] / pair[1])


def newsletter(stories: int) -> bytes:
    return raw_mail("text/html", "<style>.story { color: #111 }</style>" + STORY * stories)


async def measure() -> AsyncIterator[Figure]:
    small, large = (cpu_seconds(partial(content_of, newsletter(n))) for n in (150, 1500))
    yield ratio("A newsletter of 270 kB, to one of 27 kB", large, small, 12)

    elements = "<div>" + "<p>a</p>" * 3500
    for name, selector in {
        "for the same elements": "div p",
        "that all differ": "p:not(.a%d)",
    }.items():
        rules = "".join(
            f"{selector.replace('%d', str(n))} {{ color: #{n:03} }}" for n in range(150)
        )
        styled = cpu_seconds(partial(html.to_text, f"<style>{rules}</style>{elements}"))
        plain = cpu_seconds(partial(html.to_text, elements))
        yield ratio(f"3,500 elements with 150 CSS rules {name}, to none", styled, plain, 3)

    for name, (read, pieces) in PARSERS.items():
        if name != "HTML":  # The HTML standard's own algorithm is quadratic in depth.
            yield ratio(f"Hostile {name}: 30 kB to 3 kB", *worst_growth(read, pieces), 20)

    async with fake_composio() as composio, gofer(Assistant, **composio.settings) as (app, _):
        await connect(app, composio)
        for _ in range(50):
            await composio.gmail().deliver(newsletter(150))
        search = await timed(lambda: app.tool("mail.search", limit=50), 3)
        yield ratio("A search of 50 such newsletters, to parsing them", search, 50 * small, 3)
