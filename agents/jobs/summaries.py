"""The background model folds old entries into a summary. If it fails, the old one stands."""

import logging

from gofer.agents import model_call, prompts
from gofer.agents.engine.job_types import JobType
from gofer.agents.engine.steps import attempt, commit
from gofer.agents.jobs import job_failures
from gofer.agents.runtime import Runtime
from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log, xml
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.features.memory import summaries

logger = logging.getLogger(__name__)
ENTRIES = 200  # Of a longer backlog, as after an import, the rest is found only by search.
CHARS = 40_000


async def summarise(runtime: Runtime, store: Store, job_id: str, span: str) -> None:
    agent_id, since, through = map(int, span.split())
    old = await attempt(lambda: store.read(summaries.of, agent_id or None))
    if old.through != since:
        return
    if not (question := await attempt(lambda: store.read(_question, old, through))):
        return
    try:
        text = await model_call.chore(runtime, store, "summary", prompts.text("summary"), question)
    except GoferError as error:
        logger.warning("No summary was written: %s", error)
        return
    if text.strip():
        await commit(store, summaries.replace, old, text, through)


def _question(tx: Tx, old: summaries.Summary, through: int) -> str:
    span = tables.log.c.id.between(old.through + 1, through)
    entries = log.fit_for_prompt(
        log.latest(tx, old.agent_id, ENTRIES, span), preferences.timezone(tx), CHARS
    )
    section = xml.section("entries", list(entries.values()))
    return section and f"{xml.element('summary', old.text)}\n{section}"


JOB = JobType(
    "work", summarise, on_give_up=job_failures.warn("Older messages were not summarised.")
)
