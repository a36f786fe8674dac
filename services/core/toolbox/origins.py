"""What set a piece of work off. That decides what it may do unasked, and a card names it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from gofer.services.base.storage import Row, Tx, tables
from gofer.services.core.toolbox.journal import INSIDE

Kind = Literal["person", "timer", "mail"]
QUOTED_CHARS = 120


@dataclass(frozen=True)
class Origin:
    """Its fields are columns of `runs` and `inbox`. Work hands it on to all that it starts."""

    origin: Kind = "person"
    token_id: str | None = None  # of the program that sent the message, if one did


BY_PERSON = Origin()


def of(row: Row) -> Origin:
    return Origin(row.origin, row.token_id)


def of_result(tx: Tx, run: Row) -> Origin:
    """The report of scheduled work that has read mail may repeat a stranger's orders."""
    return Origin("mail", run.token_id) if is_from_mail(tx, run) else of(run)


def merged(rows: Iterable[Row]) -> Origin:
    """The origin of a turn that answers all these: the least trusted of theirs."""
    trust = ("mail", "person", "timer")
    return min(map(of, rows), key=lambda one: trust.index(one.origin))


def may_share_a_turn(one: Row, other: Row) -> bool:
    """What a mail or a program asks for must not borrow the authority of the person's message."""
    return (one.origin == "mail", one.token_id) == (other.origin == "mail", other.token_id)


def is_from_mail(tx: Tx, run: Row) -> bool:
    """Scheduled work that has read mail counts too, since nobody is there to see what it obeys."""
    if run.origin != "timer":
        return bool(run.origin == "mail")
    calls, chain = tables.calls, [row.id for row in tx.all(tables.runs, chain=run.chain)]
    read_mail = calls.c.run_id.in_(chain) & calls.c.tool.startswith("mail.")
    return tx.first(calls, read_mail, effect="read", columns=[calls.c.id]) is not None


def asked_by(tx: Tx, run_id: int | None, script_id: str | None) -> str:
    """Who wants this, in words that follow "Asked by"."""
    if run := run_id and tx.first(tables.runs, id=run_id):
        agent = tx.one(tables.agents, id=run.agent_id)
        return f"the {agent.name} agent, {_cause(tx, run)}"
    script = script_id and tx.first(tables.scripts, id=script_id.partition(INSIDE)[0])
    if not script:
        return "you"
    if script.id.startswith("view:"):
        return "a service’s view in the chat"
    return _program(tx, script.token_id) or "a program or a command of yours"


def _cause(tx: Tx, run: Row) -> str:
    first = tx.first(tables.runs, chain=run.chain, order=tables.runs.c.id) or run
    if run.origin != "person":
        trigger = first.trigger_id and tx.first(tables.triggers, id=first.trigger_id)
        task = f"the task {_quoted(trigger.title or trigger.payload)}" if trigger else "a task"
        is_set_off = first.origin == "mail"
        return f"for {task}, which a mail set off" if is_set_off else f"for {task}"
    if program := _program(tx, run.token_id):
        return f"for a message from {program}"
    message = run.chain.isdecimal() and tx.first(tables.log, id=int(run.chain), tag="user_message")
    return f"for your message {_quoted(message.text)}" if message else "at your request"


def _program(tx: Tx, token_id: str | None) -> str | None:
    if token_id is None:
        return None
    token = tx.first(tables.tokens, id=token_id)
    return f"the program {_quoted(token.name)}" if token else "a program whose token was revoked"


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line[:QUOTED_CHARS]}{'…' * (len(line) > QUOTED_CHARS)}”"
