"""The model, a bank and the mailboxes: what each was asked to do, and how each goes wrong."""

import asyncio
import re
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import FastAPI

from tests.fakes.mail_servers import Drop, Refuse, mail_servers
from tests.fakes.model import BACKGROUND, GOFER, FakeModel, Stream, ask, refuse, say, script
from tests.faults import plan
from tests.harness import served
from tests.mail import fake_composio

LATENCY = 0.05  # Calls take this long, so that faults find some under way.
AWAY = 1.5  # These seconds are longer than a read is tried for.
DRAFT = "await tools.mail.createDraft({ to: ['ana@example.com'], subject: 'JOB', body: 'Hello.' })"
SCRIPTS = {
    "pay": "await tools.bank.pay({ reference: 'JOB' }); await tools.bank.balance()",
    "remind": """await tools.triggers.create({ kind: 'reminder', payload: 'JOB',
        startTime: new Date(Date.now() + 3000).toISOString() })""",
    "archive": f"""const {{ messages }} = await tools.mail.search({{ query: 'subject:"[JOB]"' }})
        const {{ changed }} = await tools.mail.archive({{ ids: messages.map((one) => one.id) }})
        if (changed != {plan.ARCHIVED}) finalAnswer(`miscounted=JOB`)""",
}
MAIL_ERRORS = {
    "mail_before": ("before", Drop),
    "mail_refused": ("before", Refuse),
    "mail_after": ("after", Drop),
}


class Outside:
    def __init__(self):
        self.paid = Counter()
        self.sent = []  # (subject, when)
        self.errors = Counter()  # This counts the errors that a call really met.
        self.model_errors, self.mail_errors = [], []  # Coming calls will meet these errors.
        self.balance_asked, self.balance_open = asyncio.Event(), asyncio.Event()
        self.imap = {}  # The keys are people's numbers.
        self.outages = 0  # So many coming sends are each followed by an IMAP outage.
        self.in_move = []  # Each is awaited between one coming move and its answer.
        self._failed = Counter()

    @asynccontextmanager
    async def running(self, logs):
        self._model = model = FakeModel()
        model.otherwise, model.seconds = self._answer, LATENCY
        async with (
            served(model.app) as self.model_url,
            served(self._bank()) as self.bank_url,
            fake_composio() as self.composio,
            AsyncExitStack() as stack,
        ):
            for person in plan.IMAP:
                self.imap[person] = await stack.enter_async_context(mail_servers(logs))
            yield self

    def times_sent(self, subject):
        return [when for sent, when in self.sent if sent == subject]

    def mailbox(self, person, address):
        mailbox = self.imap.get(person) or self.composio.gmail(address)

        async def on_send(stage):
            if stage == "after":
                self.sent.append((str(mailbox.sent[-1].message["Subject"]), time.monotonic()))
            await asyncio.sleep(LATENCY)
            for kind in self.mail_errors:
                if MAIL_ERRORS[kind][0] == stage:
                    self.mail_errors.remove(kind)
                    self.errors[kind] += 1
                    raise MAIL_ERRORS[kind][1]
            if stage == "after" and person in self.imap and self.outages:
                self.outages -= 1
                self.errors["imap_away"] += 1
                mailbox.is_away = True
                asyncio.get_running_loop().call_later(AWAY, setattr, mailbox, "is_away", False)

        async def on_answer(command):
            if b" MOVE " in command and self.in_move:
                self.errors["kill_in_move"] += 1
                await self.in_move.pop()()
                raise Drop

        mailbox.on_send, mailbox.on_answer = on_send, on_answer
        return mailbox

    def _bank(self):
        app = FastAPI(title="Bank")

        @app.post("/payments", operation_id="pay")
        async def pay(reference: str) -> int:
            self.paid[reference] += 1
            await asyncio.sleep(LATENCY)
            return 1

        @app.get("/balance", operation_id="balance")
        async def balance() -> int:
            self.balance_asked.set()
            await self.balance_open.wait()
            await asyncio.sleep(LATENCY)
            return 7

        return app

    def _answer(self, request):
        self._model.requests.clear()
        reply = _reply_to(request)
        # One call fails fewer times than Gofer tries, so every job can be held to its answer.
        if not self.model_errors or self._failed[request.text] >= 3:
            return reply
        self._failed[request.text] += 1
        self.errors[kind := self.model_errors.pop()] += 1
        return refuse(503, "Overloaded") if kind == "model_5xx" else Stream(reply.deltas[:2], None)


def _reply_to(request):
    """A function of the request alone, since any call may be made again."""
    if request.speaker == BACKGROUND:
        return say("A summary.")
    if request.speaker == GOFER:
        asked = [element.text for element in request.new("user_message")]
        words = [f"heard={job}" for job in asked]
        words += [element.text for element in request.new("agent_message")]
        given = [job for job in asked if not job.startswith("chat")]
        return say(" ".join(words), *(ask(f"Clerk {job[-1]}", job) for job in given))
    job = re.search(r"\w+:\d+", request.new()[0].text)[0]
    failure = request.results[-1] if request.results else None
    # After an outage, a reminder's time has passed, or the mailbox was not reached.
    if failure is None or (
        re.search("passed|past|mail_unavailable", failure) and "outcome_unknown" not in failure
    ):
        code = SCRIPTS.get(job.partition(":")[0], DRAFT).replace("JOB", job)
        return script(f"{code}; finalAnswer('done={job}') // try {len(request.results)}")
    return say(f"doubt={job}" if "outcome_unknown" in failure else f"failed={job} {failure}")
