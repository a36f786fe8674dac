"""`gofer eval`: everyday tasks for the configured model, each in a throwaway folder."""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gofer.agents import inbox
from gofer.agents.jobs import writing_style
from gofer.server import background
from gofer.server.application import build_container
from gofer.server.container import Container
from gofer.server.demo.mailbox import sample_mailbox
from gofer.server.evaluation import world
from gofer.server.evaluation.tasks import NOW, Task
from gofer.server.plugins.feature import Feature
from gofer.server.settings import Settings
from gofer.services.base.logs import log
from gofer.services.base.model import checks
from gofer.services.base.model.setup import Purpose
from gofer.services.base.storage import Tx, tables
from gofer.services.features.mail.sample import SampleProvider

FILLER = 150  # So many entries push an old message out of the recent part of a prompt.
PURPOSES: tuple[Purpose, ...] = ("interaction", "execution", "background")
_CARRIED = {"model_seconds", "retry_seconds", "run_seconds"}


@dataclass(frozen=True)
class Score:
    task: str
    group: str
    passed: bool
    model_calls: int
    tokens: int
    cost: float | None
    seconds: float
    said: str


async def run(real: Container, tasks: list[Task]) -> AsyncIterator[Score]:
    """Of the real set-up, only the model's settings and key are used."""
    setup = await real.model.setup(real.store)
    setup.require_key()
    await checks.check_key(real.model, real.store, setup)
    own: dict[str, Any] = {"timezone": str(NOW.tzinfo), "embeddings": False}
    own |= {"model_base_url": setup.base_url, "model_api_key": setup.key}
    own |= {f"{purpose}_model": setup.models[purpose] for purpose in PURPOSES}
    own |= {"reasoning_effort": setup.effort}
    chosen: dict[str, Any] = real.settings.model_dump(include=_CARRIED) | own
    with TemporaryDirectory(prefix="gofer-eval-") as folder:
        blank = Settings.model_construct(**chosen, home=Path(folder, "blank"))
        async with build_container(blank) as container, background.jobs(container):
            pass  # Copying this folder is quicker than migrating one for each task.
        for task in tasks:
            home = shutil.copytree(blank.home, Path(folder, task.name))
            yield await _attempt(task, Settings.model_construct(**chosen, home=home))


async def _attempt(task: Task, settings: Settings) -> Score:
    offset, began = NOW - datetime.now(UTC), time.monotonic()

    def clock() -> datetime:
        return datetime.now(UTC) + offset

    mailbox = sample_mailbox(clock)
    sample = Feature(mailboxes={"sample": SampleProvider(mailbox)})
    async with build_container(settings, clock, [lambda _: sample]) as container:
        [account] = await container.accounts.all(container.store)
        async with background.jobs(container):
            await container.store.write(_past, task.long_ago)
            for path, arguments in task.given:
                await container.toolbox.call_as_person(container.store, path, arguments)
            await writing_style.learn_style(container.runtime, container.store, "", account.id)
            for text in task.say:
                last = await container.store.write(
                    inbox.add_message, container.approvals, text, None
                )
                while await container.db.jobs.is_busy(container.store.owner):
                    await asyncio.sleep(0.05)
            result = await world.observe(container.store, mailbox, last.id)
        calls = await container.store.all(tables.model_calls)
    costs = [call.cost for call in calls if call.cost is not None]
    return Score(
        task.name,
        task.group,
        passed=bool(task.check(result)) and not mailbox.sent,
        model_calls=len(calls),
        tokens=sum(call.input_tokens + call.output_tokens for call in calls),
        cost=sum(costs) if costs else None,
        seconds=round(time.monotonic() - began, 1),
        said=result.said,
    )


def _past(tx: Tx, message: str | None) -> None:
    if message:
        tx.now -= timedelta(days=40)
        log.append(tx, None, "user_message", message)
        for n in range(FILLER):
            tx.now += timedelta(hours=6)
            log.append(tx, None, *[("user_message", "Morning!"), ("reply", "Good morning.")][n % 2])
