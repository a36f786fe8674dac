"""Keeps a rolling summary of each log. It only shortens the prompt: the log stays whole."""

from dataclasses import dataclass

from gofer.services.base.storage import Job, Tx
from gofer.services.base.storage.tables import summaries

MAX_CHARS = 3000
DELAY_SECONDS = 5  # The job waits this long, so that it never competes with the reply.


@dataclass(frozen=True)
class Summary:
    agent_id: int | None
    text: str = ""
    through: int = 0


def of(tx: Tx, agent_id: int | None) -> Summary:
    row = tx.first(summaries, agent_id=agent_id)
    return Summary(agent_id, row.text, row.through) if row else Summary(agent_id)


def consider(tx: Tx, summary: Summary, tail: dict[int, str], limit: int, characters: int) -> None:
    """Queues a job to summarise most of the entries in `tail`, if they nearly fill the prompt.

    Between two such jobs a prompt only grows, which keeps it cached.
    """
    if len(tail) < 4 or (
        len(tail) < limit * 0.8 and sum(map(len, tail.values())) < characters * 0.7
    ):
        return
    ids = list(tail)
    through = ids[len(ids) * 2 // 3 - 1]
    # The id repeats for a while, so a model that is failing is not asked again on every turn.
    job_id = f"{summary.agent_id or 0}.{summary.through}.{ids[-1] // 20}"
    span = f"{summary.agent_id or 0} {summary.through} {through}"
    tx.enqueue(Job("summarise", job_id, str(summary.agent_id), span, delay=DELAY_SECONDS))


def replace(tx: Tx, old: Summary, text: str, through: int) -> None:
    """Stores a new summary, unless the `old` one has changed meanwhile."""
    if of(tx, old.agent_id) == old:
        tx.delete(summaries, agent_id=old.agent_id)
        tx.insert(summaries, agent_id=old.agent_id, text=text[:MAX_CHARS], through=through)
