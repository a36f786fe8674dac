"""The background model picks out important mail, a batch at a time. It has no tools."""

import re
from datetime import timedelta

from gofer.agents import model_call, prompts
from gofer.agents.engine.job_types import JobType
from gofer.agents.engine.steps import commit
from gofer.agents.jobs import job_failures
from gofer.agents.runtime import Runtime
from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.logs import xml
from gofer.services.base.storage import Job, Store, Tx, new_id
from gofer.services.base.storage.tables import arrivals
from gofer.services.base.text import jsontext, links
from gofer.services.core.chat import addresses, conversation

BATCH = 20
RETRY = timedelta(minutes=30)
DEFAULT_RULE = (
    "Important: a real person who needs an answer or a decision, a deadline or change of plans "
    "within days, a security or payment problem. Not important: newsletters, marketing, receipts "
    "and routine notifications."
)


class ImportantMailRule(JsonShape):
    enabled: bool
    rule: str


def rule(tx: Tx) -> ImportantMailRule:
    return {"enabled": True, "rule": DEFAULT_RULE, **preferences.get(tx, "important_mail", {})}


def start_due(tx: Tx) -> None:
    """Queues all pending mail. It comes due again later, in case its job fails."""
    rows = tx.update(arrivals, {"due_at": tx.now + RETRY}, arrivals.c.due_at.is_not(None))
    ids = sorted(row.id for row in rows)
    for start in range(0, len(ids), BATCH):
        tx.enqueue(Job("judge", new_id(), "", " ".join(map(str, ids[start : start + BATCH]))))


async def judge(runtime: Runtime, store: Store, job_id: str, numbers: str) -> None:
    ids = list(map(int, numbers.split()))
    if not (question := await commit(store, _question, ids)):
        return
    try:
        answer = await model_call.chore(
            runtime, store, "mail", prompts.text("mail_triage"), question
        )
        await commit(store, _announce, ids, _verdicts(answer, ids))
    except GoferError as error:
        if error.code != "over_budget":  # The person has been told of the cap already.
            await commit(store, _complain_once, error.plain)


def _question(tx: Tx, ids: list[int]) -> str | None:
    wanted = rule(tx)
    if not wanted["enabled"]:
        _announce(tx, ids, {})
    mails = [
        xml.element(
            "mail", mail["text"], {"n": n, "from": mail["from"], "subject": mail["subject"]}
        )
        for n, row_id in enumerate(ids, 1)
        if (row := tx.first(arrivals, id=row_id)) and (mail := row.pending)
    ]
    today = xml.element("today", f"{tx.now.astimezone(preferences.timezone(tx)):%A %Y-%m-%d}")
    return "\n".join([xml.element("rule", wanted["rule"]), today, *mails]) if mails else None


def _verdicts(answer: str, ids: list[int]) -> dict[int, str] | None:
    """Returns the important mails' summaries, or None if the answer makes no sense."""
    try:
        found = re.search(r"[{\[].*[}\]]", answer, re.DOTALL)
        parsed = jsontext.loads(found[0] if found else "")
        chosen = parsed["important"] if isinstance(parsed, dict) else parsed
        summaries = {int(one["n"]): str(one.get("summary") or "") for one in chosen}
    except (ValueError, LookupError, TypeError):
        return None
    return {row_id: summaries[n] for n, row_id in enumerate(ids, 1) if n in summaries}


def _announce(tx: Tx, ids: list[int], summaries: dict[int, str] | None) -> None:
    for row in tx.all(arrivals, arrivals.c.id.in_(ids), order=arrivals.c.id):
        tx.update(arrivals, {"pending": None, "due_at": None}, id=row.id)
        if (mail := row.pending) and row.id in (summaries or {}):
            text = f"{mail['from']}: {mail['subject']}\n{(summaries or {})[row.id][:400]}"
            addresses.keep(tx, links.links_in(" ".join(mail.values())))
            conversation.show(tx, "mail_alert", text.strip(), mail=mail["id"])
    if summaries is None:
        _complain_once(tx, "The background model's answer made no sense; try another model.")
    else:
        preferences.put(tx, "judging_fails", False)


def _complain_once(tx: Tx, cause: str) -> None:
    if not preferences.get(tx, "judging_fails"):
        preferences.put(tx, "judging_fails", True)
        conversation.show(tx, "note", f"I can't screen new mail for now. {cause}", warning=True)


def _drop(tx: Tx, numbers: str) -> None:
    chosen = arrivals.c.id.in_(map(int, numbers.split()))
    tx.update(arrivals, {"pending": None, "due_at": None}, chosen)


_UNCHECKED = "Some new mail was not checked for importance, so look in your inbox."
JOB = JobType("work", judge, on_give_up=job_failures.warn(_UNCHECKED, _drop))
