"""What a job that crashed leaves behind. It is cleared, or it would wait, unseen, for ever."""

from gofer.agents import batches, failed_turns
from gofer.agents.runtime import Runtime
from gofer.services.base.storage import Row, Tx, tables
from gofer.services.base.storage.tables import inbox, runs
from gofer.services.core.chat import conversation
from gofer.services.core.scripts import scripts
from gofer.services.core.toolbox import approvals, origins
from gofer.services.features.mail import cards, intents

CHORES = {
    "script": "A plan was stopped.",
    "decided": "What you decided on was not finished.",
    "nudge": "A reminder that depends on your mail was not shown.",
    "notify": "A notification was not delivered.",
    "judge": "Some new mail was not checked for importance, so look in your inbox.",
    "summarise": "Older messages were not summarised.",
    "learn": "Your writing style was not learned from your sent mail.",
    "intent": "A change to your mailbox was not finished.",
}


def clear(tx: Tx, workflow: str, job_id: str, argument: int | str | None, why: str) -> None:
    if workflow == "turn":
        _clear_turn(tx, job_id, why)
    elif workflow == "run":
        # Its start may be what failed, and then it has taken no run yet.
        run = tx.first(runs, workflow=job_id) or tx.first(
            runs, agent_id=argument, status="queued", order=runs.c.id
        )
        if run:
            batches.finish(tx, run.id, "failed", why, 0)
    elif workflow == "script":
        scripts.abandon(tx, why, id=argument)


def give_up(tx: Tx, runtime: Runtime, workflow: str, argument: int | str | None, why: str) -> None:
    """After `clear`, for a job that killed its process: no timer may start its work again."""
    if workflow == "judge":
        numbers = tables.arrivals.c.id.in_(map(int, str(argument).split()))
        tx.update(tables.arrivals, {"pending": None, "due_at": None}, numbers)
    elif workflow == "notify":
        tx.delete(tables.deliveries, id=argument)
    elif workflow == "intent":
        intents.give_up(tx, str(argument))
    elif script_id := script_of(tx, workflow, argument):
        scripts.abandon(tx, why, id=script_id)
    elif workflow == "decided" and (card := tx.first(tables.approvals, id=argument)):
        _give_up_card(tx, runtime, card)
    if workflow in CHORES:  # a turn or a run has been reported by `clear`
        text = f"{CHORES[workflow]} {why}"
        conversation.show(tx, "note", text, warning=workflow != "notify" or None)


def script_of(tx: Tx, workflow: str, argument: int | str | None) -> str | None:
    """The script that a job finishes, if that belongs to no run."""
    if workflow not in ("script", "decided"):
        return None
    if workflow == "script" or origins.of_script(tx, str(argument)):
        return str(argument)
    card = tx.first(tables.approvals, id=argument, run_id=None)
    return scripts.outermost(card.script_id) if card and card.script_id else None


def _give_up_card(tx: Tx, runtime: Runtime, card: Row) -> None:
    if card.tool == cards.TOOL:
        doubted = card.status == "sending"
        problem = cards.DOUBT if doubted else "Not sent: Gofer itself failed."
        runtime.sender.not_sent(tx, card, problem, doubted=doubted)
    elif card.status == "approved":
        approvals.change(tx, card.id, status="withdrawn")


def _clear_turn(tx: Tx, turn: str, why: str) -> None:
    tx.update(inbox, {"turn": turn}, inbox.c.turn.is_(None) & (inbox.c.id <= int(turn)))
    failed_turns.record(tx, turn, why)
