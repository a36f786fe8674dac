"""The interaction agent. A turn commits its reply and the runs that it starts together."""

from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

from pydantic import StringConstraints

from agents import batches, inbox, prompts, stopping
from agents.loop import Action, Outcome, Transcript, converse
from agents.runtime import Runtime
from agents.steps import commit, step
from services import connections
from services.errors import GoferError
from services.mail import cards
from services.memory import conversation, log, roster, xml
from services.model.reply import Message
from services.storage import Store, Tx
from services.storage.tables import runs
from services.toolbox import approvals

MODEL_CALLS = 4
MAX_DISPATCHES = 16
MAX_ROUNDS = 5  # batches that may follow from one message, so that results cannot loop for ever
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


@dataclass
class Turn:
    runtime: Runtime
    store: Store
    id: str
    transcript: Transcript
    chain: str
    generation: int
    rounds: int  # batches so far in this chain,
    sent: set[tuple[str, str]]  # and each of their runs' agent and instructions
    dispatches: list[tuple[str, str]] = field(default_factory=list)
    waited: str | None = None

    async def send_message_to_agent(self, agent_name: Name, instructions: Text) -> Outcome:
        """Give a job to an agent, which is created if the name is new. It starts when you finish.

        Args:
            agent_name: A short name for the topic, such as "Reminders" or "Lisbon trip".
            instructions: The whole job, with every detail that it needs.
        """
        job = (roster.fold(agent_name), instructions)
        if job in self.sent:
            refusal = "that agent has had these very instructions already"
        elif self.rounds >= MAX_ROUNDS or len(self.dispatches) >= MAX_DISPATCHES:
            refusal = "this request has used all the jobs that it may"
        else:
            self.sent.add(job)
            self.dispatches.append((agent_name, instructions))
            return Outcome("Accepted. Its result will come in a later turn.", ends=True)
        return Outcome(f"Not sent: {refusal}. Tell the person where things stand.", False, True)

    async def stop_agent(self, agent_name: Name) -> Outcome:
        """Stop the jobs that an agent is working on. What it has done already stays done."""
        count = await step(
            "stop", lambda: stopping.stop_agent(self.runtime, self.store, agent_name)
        )
        if not count:
            return Outcome("That agent is not working on anything.", must_be_read=True)
        return Outcome("Stopping. Its result will say how far it got.", ends=True)

    async def wait(self, reason: str = "") -> Outcome:
        """End your turn without a message, when there is nothing new to say."""
        self.waited = reason
        return Outcome("Waiting.", ends=True)

    async def ask(self, request: dict[str, Any]) -> Message:
        request = {"model": self.runtime.tuning.interaction_model, **request}
        show = partial(self.runtime.db.live.show_typing, self.store.owner)
        cause = {"turn": self.id}
        return await step("model", lambda: self.runtime.model.ask(self.store, request, cause, show))


ACTIONS = [Action(Turn.send_message_to_agent), Action(Turn.stop_agent), Action(Turn.wait)]


async def take_turn(runtime: Runtime, store: Store, turn_id: str, _: None) -> None:
    turn = await commit(store, _begin, runtime, turn_id)
    if turn is None:
        return  # answered already
    try:
        ended = await converse(turn, ACTIONS) or turn.dispatches
        failure = None if ended else "The model went round in circles, so I stopped it."
    except GoferError as error:
        failure = str(error)
        turn.dispatches.clear()  # the person is told to ask again
    try:
        await commit(store, _end, turn, failure)
    finally:
        runtime.db.live.show_typing(store.owner, None)


def _begin(tx: Tx, runtime: Runtime, turn_id: str) -> Turn | None:
    entries = inbox.claim(tx, turn_id, runtime.tuning.conversation_chars)
    if not entries:
        return None
    from_person = any(entry.tag == "user_message" for entry in entries)
    reported = [] if from_person else inbox.runs_of(tx, turn_id)
    chain = reported[-1].chain if reported else turn_id
    earlier = tx.all(runs, chain=chain) if reported else []
    system, context = (
        prompts.text("interaction"),
        [_roster(tx), _working(tx), _cards(tx), _connected(tx)],
    )
    messages = prompts.opening(tx, runtime.tuning, system, None, entries, context)
    return Turn(
        runtime,
        runtime.db.of(tx.owner),
        turn_id,
        Transcript(messages, MODEL_CALLS),
        chain,
        generation=max((run.generation for run in reported), default=0),
        rounds=len({run.batch for run in earlier}),
        sent={(roster.fold(roster.name_of(tx, r.agent_id)), r.instructions) for r in earlier},
    )


def _roster(tx: Tx) -> str:
    return xml.section("agents", [xml.element("agent", row.name) for row in roster.latest(tx, 20)])


def _working(tx: Tx) -> str:
    jobs = [
        xml.element("job", run.instructions[:200], {"agent": roster.name_of(tx, run.agent_id)})
        for run in tx.all(runs, batches.ACTIVE, order=runs.c.id, limit=20)
    ]
    return xml.section("working", jobs)


def _cards(tx: Tx) -> str:
    shown = []
    for card in approvals.listed(tx, *approvals.OPEN)[-10:]:
        agent = card.run_id and roster.name_of(tx, tx.one(runs, id=card.run_id).agent_id)
        text = card.tool if card.script_id else cards.title(card.arguments)[:200]
        shown.append(
            xml.element("card", text, {"id": card.id, "status": card.status, "agent": agent})
        )
    return xml.section("open_cards", shown)


def _connected(tx: Tx) -> str:
    names = [f"{row.name} ({row.kind}, {row.status})" for row in connections.listed(tx)]
    return xml.element("connected", ", ".join(names) or "nothing")


def _end(tx: Tx, turn: Turn, failure: str | None) -> None:
    reported = [(run, roster.name_of(tx, run.agent_id)) for run in inbox.runs_of(tx, turn.id)]
    if not inbox.release(tx, turn.id):
        return
    work: dict[str, Any] = {"turn": turn.id, "key": f"turn:{turn.id}"}
    if reported:
        for run, _ in reported:
            tx.update(runs, {"reported_by": turn.id}, id=run.id)
        work["runs"] = [run.id for run, _ in reported]
        work["agents"] = list(dict.fromkeys(name for _, name in reported))
    texts = list(dict.fromkeys(turn.transcript.texts()))
    if not texts and not turn.dispatches and any(run.status == "failed" for run, _ in reported):
        failure = failure or "That did not work."  # a model may not keep a failure to itself
    if failure:
        unread = [f"{name} reported: {log.cut(run.response, 2000)}" for run, name in reported]
        conversation.show(tx, "error", "\n\n".join([failure, *unread]), **work)
    elif texts:
        conversation.show(tx, "reply", "\n\n".join(texts), **work)
    elif turn.waited is not None:
        log.append(tx, None, "wait", turn.waited)
    for name, instructions in turn.dispatches:
        agent = roster.hire(tx, name)
        log.append(tx, None, "sent_to_agent", instructions, agent=agent.name)
        batches.dispatch(
            tx, agent, instructions, batch=turn.id, chain=turn.chain, generation=turn.generation
        )
