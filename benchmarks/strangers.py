"""What strangers' bytes cost: ten times the input, and the server's answers meanwhile.

Each file is read through a real server, whose workers have their usual cap on memory. The server's
own peak is a figure too, so no result is bought with memory.
"""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from email.message import EmailMessage
from functools import partial
from http.client import HTTPConnection
from io import BytesIO
from statistics import median
from threading import Event
from typing import Any

import psutil
from pypdf import PdfWriter

from benchmarks.common import Figure, gofer, ratio, timed
from gofer.services.base.documents import formats, worker
from gofer.services.base.documents.document import Source
from gofer.services.base.documents.worker_process import PROGRAM
from gofer.services.features.mail.mime import mail_text
from tests.mail import ANA, ME, connect, fake_composio, mail
from tests.services.documents import samples

MEMORY_MB = 512  # This is for the server and its workers together.
CAP_MB = 2048  # This also counts what is only reserved, such as the stacks of threads and Deno.
SENTENCE = "We are writing about your account and the services that you used this month. "
Work = Callable[[], Awaitable[Any]]


def newsletter(scale: int) -> bytes:
    """About 30 kB of HTML, with 150 style rules."""
    rules = "".join(f".c{n} a {{ color: #{n % 900:03d} }}" for n in range(150 * scale))
    link = "<a href='https://shop.example/offer'>Offer</a>"
    rows = "".join(f"<tr class=c{n}><td>{SENTENCE}<td>{link}" for n in range(150 * scale))
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = ANA, ME, f"newsletter{scale}x"
    message.set_content(f"<style>{rules}</style><table>{rows}</table>", subtype="html")
    return message.as_bytes()


def letter(scale: int) -> bytes:
    """About ten pages."""
    return samples.docx(
        "".join(samples.paragraph(f"{n} {SENTENCE * 3}") for n in range(150 * scale))
    )


def workbook(scale: int) -> bytes:
    def fill(book: Any, sheet: Any) -> None:
        money = book.add_format({"num_format": "#,##0.00"})
        for n in range(1000 * scale):
            sheet.write_row(n, 0, [f"Payee {n}", "Oslo", n])
            sheet.write(n, 3, n * 1.25, money)

    return samples.xlsx(fill)


def report(scale: int) -> bytes:
    """Ten pages of text."""
    writer, page = PdfWriter(), samples.pdf(*[SENTENCE] * 22)
    for _ in range(10 * scale):
        writer.append(BytesIO(page))
    writer.write(out := BytesIO())
    return out.getvalue()


def calendar(scale: int) -> bytes:
    """300 events, which are past, so that every import does the same work."""
    days = (date(2020, 1, 1) + timedelta(days=n % 900) for n in range(300 * scale))
    events = "".join(
        f"BEGIN:VEVENT\nUID:{n}\nSUMMARY:Meeting {n}\n"
        f"DTSTART;TZID=Europe/Oslo:{day:%Y%m%d}T100000\n"
        f"DURATION:PT1H\nDESCRIPTION:{SENTENCE}\nEND:VEVENT\n"
        for n, day in enumerate(days)
    )
    return f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n".encode()


class Watcher:
    """Times `/health` from a thread, so that this program's own event loop is not measured."""

    def __init__(self, app: Any) -> None:
        self._url, self._server = app.http.base_url, psutil.Process(app.process.pid)
        self.peak_mb = 0.0

    async def during(self, work: Work) -> list[float]:
        is_done = Event()
        with ThreadPoolExecutor(1) as thread:
            times = asyncio.wrap_future(thread.submit(self._probe, is_done))
            try:
                await work()
            finally:
                is_done.set()
            return await times

    def _probe(self, is_done: Event) -> list[float]:
        connection, times = HTTPConnection(self._url.host, self._url.port), []
        while not is_done.wait(0.02):
            start = time.perf_counter()
            connection.request("GET", "/api/v1/health")
            answer = connection.getresponse()
            assert answer.read() and answer.status == 200
            times.append(time.perf_counter() - start)
            self.peak_mb = max(self.peak_mb, self._memory_mb())
        connection.close()
        return times

    def _memory_mb(self) -> float:
        held = self._server.memory_info().rss
        for child in self._server.children():
            with suppress(psutil.Error):
                held += child.memory_info().rss * (PROGRAM in child.cmdline())
        return held / 1e6


async def measure() -> AsyncIterator[Figure]:
    async for figure in through_a_server():
        yield figure
    # A script's start is much of a small file's time above, and could hide a parser's growth.
    added = formats.AddedFormats(mail=formats.MailFormat(mail_text.describe, mail_text.files_in))
    for build in (newsletter, letter, workbook, report):
        name = "a.eml" if build is newsletter else "a"
        usual, large = (
            partial(worker.run, name, formats.read, Source(name, build(scale)), added, False)
            for scale in (1, 10)
        )
        await usual()
        yield ratio(
            f"Ten times a {build.__name__}, parsing alone",
            await timed(large, 7),
            await timed(usual, 7),
            12,
        )


async def through_a_server() -> AsyncIterator[Figure]:
    quiet = {"scripts_per_minute": 10_000}
    async with fake_composio() as composio, gofer(**composio.settings, **quiet) as (app, _):
        await connect(app, composio)
        if sys.platform == "linux":  # Past this, the server is refused memory and the run fails.
            psutil.Process(app.process.pid).rlimit(psutil.RLIMIT_DATA, (CAP_MB * 2**20, -1))

        async def run(code: str) -> Any:
            ran = await app.post("/execute", code=code)
            assert ran["success"], ran
            return ran["output"]

        async def delivered(subject: str, raw: bytes) -> str:
            await composio.gmail().deliver(raw)
            found = await run(f"return tools.mail.search({{ query: 'subject:{subject}' }})")
            return str(found["messages"][0]["id"])

        async def reading_mail(scale: int) -> Work:
            given = f"id: '{await delivered(f'newsletter{scale}x', newsletter(scale))}'"
            return lambda: run(f"return (await tools.mail.read({{ {given} }})).text.length")

        def reading_file(build: Callable[[int], bytes]) -> Callable[[int], Awaitable[Work]]:
            async def prepared(scale: int) -> Work:
                subject, file = f"{build.__name__}{scale}x", ("a", "application/zip", build(scale))
                given = f"id: '{await delivered(subject, mail(subject, files=[file]))}', name: 'a'"
                code = f"return (await tools.mail.readAttachment({{ {given} }})).text.length"
                return lambda: run(code)

            return prepared

        async def importing(scale: int) -> Work:
            async def post(data: bytes) -> None:
                answer = await app.http.post("/calendar/import", content=data)
                assert answer.json()["past"] == 300 * scale

            return partial(post, calendar(scale))

        kinds = {
            "mail": reading_mail,
            "Word file": reading_file(letter),
            "workbook": reading_file(workbook),
            "PDF": reading_file(report),
            "calendar": importing,
        }
        watcher = Watcher(app)
        for name, prepare in kinds.items():
            usual, large = await prepare(1), await prepare(10)
            await usual()  # The worker starts, and imports the parser.
            await app.settled()
            yield ratio(
                f"Ten times a usual {name}", await timed(large, 5), await timed(usual, 5), 12
            )
            idle = await watcher.during(partial(asyncio.sleep, 1))
            busy = await watcher.during(partial(timed, large, 5))
            figure = ratio("`/health` meanwhile, to idle", median(busy), median(idle), 3)
            yield replace(
                figure, detail=f"{figure.detail}; the slowest took {max(busy) * 1000:.0f} ms"
            )
        yield Figure("Peak of the server and its workers", watcher.peak_mb, MEMORY_MB, unit=" MB")
