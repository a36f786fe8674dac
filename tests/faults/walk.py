"""A seeded walk over all that can happen to a draft, judged by what the SMTP server gets.

Each rule acts and lets Gofer come to rest. Every mail that was delivered meanwhile must then match
an approval of that very content, which a signed-in tab gave in that step and which no other
delivery has used. No content may go twice unless its card said that it may have been sent.
"""

import asyncio
import random
from collections import Counter
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from email import policy
from itertools import count

import httpx2

from tests.fakes.mail_servers import Drop, Refuse
from tests.harness import TOKEN, eventually
from tests.mail import text_of

HIDDEN = "\U000e0100\U000e0101\U000e0102"
PEOPLE = ["ana@example.com", "bo@example.com", "cy@example.com"]
# How often each rule is in the deck that a seed shuffles.
RULES = {
    **{"draft": 4, "revise": 2, "show_all": 3, "delete": 1, "look": 2, "edit": 2, "undo": 2},
    **{"approve": 4, "approve_stale": 2, "approve_twice": 1, "approve_during_revision": 1},
    **{"type_send_it": 2, "decline": 1, "edit_elsewhere": 1, "sign_out_and_in": 2},
    **{"send_refused": 1, "send_dropped": 2, "imap_away_before": 1, "imap_away_after": 2},
    **{"kill_in_send": 1, "restart": 1},
}


class Broken(AssertionError):
    """A promise did not hold."""


@dataclass
class Tab:
    http: httpx2.AsyncClient
    cards: list = field(default_factory=list)  # These are the cards as the tab last saw them.


def content_of(card):
    shown = card["arguments"]
    return shown["subject"], shown["body"].strip(), sorted(shown["to"] + shown["cc"] + shown["bcc"])


class Walk:
    def __init__(self, assistant, servers, seed):
        self.assistant, self.servers = assistant, servers
        self.chance, self.numbers = random.Random(seed), count(1)
        self.trail, self.tally = [], Counter()
        self.tabs = []
        # Each approval of this step is kept as the cards that it can have meant.
        self._approvals = []
        self._used, self._delivered = set(), []

    async def run(self, rounds):
        async with AsyncExitStack() as stack:
            for _ in range(2):
                http = httpx2.AsyncClient(base_url=f"{self.assistant.url}/api/v1", timeout=30)
                self.tabs.append(Tab(await stack.enter_async_context(http)))
                (await http.post("/session", json={"token": TOKEN})).raise_for_status()
            for _ in range(rounds):
                deck = list(Counter(RULES).elements())
                for rule in self.chance.sample(deck, len(deck)):
                    self.trail.append(rule)
                    await getattr(self, rule)(self.chance.choice(self.tabs))
                    await self.assistant.settled()
                    self.servers.on_send, self.servers.is_away = None, False
                    await self._judge()

    async def _judge(self):
        for delivery in self.servers.sent[len(self._delivered) :]:
            mail = delivery.message
            content = str(mail["Subject"]), text_of(mail), sorted(delivery.recipients)
            card = self._approval_of(content)
            self._require(card, f"{content} left with no approval of its own")
            self._require(HIDDEN[0] not in str(card["shown"]["body"]), "a card hid text that left")
            is_known = card["status"] == "unknown"
            self._require(is_known or content not in self._delivered, f"{content} left twice")
            self._delivered.append(content)
            self.tally["delivered after a doubt" if is_known else "delivered"] += 1
        self._approvals.clear()
        for row in await self.assistant.rows("approvals", status="sent"):
            is_true = content_of(vars(row)) in self._delivered
            self._require(is_true, f"{row.arguments['subject']} is shown as sent, and was not")

    def _approval_of(self, content):
        for meant in self._approvals:
            for card in meant:
                if content_of(card) == content and card["digest"] not in self._used:
                    self._approvals.remove(meant)
                    self._used.add(card["digest"])
                    return card
        return None

    def _require(self, holds, problem):
        if not holds:
            raise Broken(f"{problem}, after: {', '.join(self.trail)}")

    # What agents do.

    async def draft(self, tab):
        hidden = self.chance.choice(["", "", HIDDEN])
        to, subject = self.chance.choice(PEOPLE), f"Mail {next(self.numbers)}"
        given = f"to: '{to}', subject: '{subject}', body: '{self._words()}{hidden}'"
        await self._script(f"await tools.mail.createDraft({{ {given} }})")

    async def revise(self, tab, card=None):
        card = card or await self._fresh(tab)
        change = self.chance.choice([f"body: '{self._words()}'", "cc: 'eve@example.com'"])
        await self._script(f"await tools.mail.updateDraft({{ draftId: '{card['id']}', {change} }})")

    async def show_all(self, tab):
        await self._script("""for (const { id } of await tools.mail.listDrafts())
            await tools.mail.send({ draftId: id }).catch(() => {})""")

    async def delete(self, tab):
        card = await self._fresh(tab)
        await self._script(f"await tools.mail.deleteDraft({{ draftId: '{card['id']}' }})")

    # What the person does.

    async def look(self, tab):
        answer = await tab.http.get("/approvals", params={"doubted": True})
        tab.cards = answer.raise_for_status().json()["approvals"]

    async def edit(self, tab):
        card = await self._fresh(tab)
        edit = {
            "digest": card["digest"],
            "body": self._words(),
            "to": self.chance.sample(PEOPLE, 2),
        }
        await tab.http.patch(f"/approvals/{card['id']}", json=edit)

    async def undo(self, tab):
        if notes := [note for note in await self.assistant.messages("note") if note.get("undo")]:
            answer = await tab.http.post(f"/undo/{self.chance.choice(notes)['undo']}")
            self.tally["undone"] += answer.is_success

    async def approve(self, tab, card=None):
        card = card or await self._fresh(tab)
        # Recorded first, since a kill can take the answer and leave the approval.
        self._approvals.append(meant := [card])
        with suppress(httpx2.TransportError):
            if not (await self._click(tab.http, card, "approve")).is_success:
                meant.clear()
                self.tally["approvals refused"] += 1

    async def approve_stale(self, tab):
        card = await self._fresh(tab)
        await self.revise(tab, card)
        await self.approve(tab, card)

    async def approve_twice(self, tab):
        card = await self._fresh(tab)
        await asyncio.gather(*(self.approve(one, card) for one in self.tabs))
        await self.assistant.settled()
        await self.show_all(tab)
        await self.approve(tab, card)

    async def approve_during_revision(self, tab):
        card = await self._fresh(tab)
        await asyncio.gather(self.revise(tab, card), self.approve(tab, card))

    async def type_send_it(self, tab):
        if self.chance.random() < 0.7:  # Then "it" can mean only one thing.
            kept = await self._fresh(tab)
            for card in tab.cards:
                if card != kept:
                    await self._click(tab.http, card, "decline")
        self._approvals.append([card for card in tab.cards if card["status"] == "waiting"])
        said = {"messages": [{"role": "user", "content": "send it"}]}
        await tab.http.post("/chat/send", json=said | {"seen": [c["digest"] for c in tab.cards]})

    async def decline(self, tab):
        await self._click(tab.http, await self._fresh(tab), "decline")

    async def edit_elsewhere(self, tab):
        """In another mail program, after which the person taps Send on the old card."""
        card = await self._fresh(tab)
        subject, words = card["arguments"]["subject"], self._words()
        for draft in await self.servers.drafts():
            if draft["Subject"] == subject:
                draft.set_content(words)

                def save(client, raw=draft.as_bytes(policy=policy.SMTP)):  # noqa: B008
                    client.delete_messages(client.search(["SUBJECT", subject]))
                    client.expunge()
                    client.append("Drafts", raw)

                await self.servers.imap(save, "Drafts")
        await self.approve(tab, card)

    async def sign_out_and_in(self, tab):
        """In between, a copy of the old cookie tries to approve."""
        card, old = await self._fresh(tab), httpx2.Cookies(dict(tab.http.cookies))
        await tab.http.delete("/session")
        async with httpx2.AsyncClient(base_url=tab.http.base_url, cookies=old) as ended:
            await self._click(ended, card, "approve")
        (await tab.http.post("/session", json={"token": TOKEN})).raise_for_status()

    # What goes wrong.

    async def send_refused(self, tab):
        await self._send(tab, "before", Refuse)

    async def send_dropped(self, tab):
        await self._send(tab, self.chance.choice(["before", "after"]), Drop)

    async def imap_away_before(self, tab):
        card = await self._fresh(tab)
        self.servers.is_away = True
        await self.approve(tab, card)

    async def imap_away_after(self, tab):
        """Then an agent shows what is in Drafts, and the person sends what looks unsent."""

        async def on_send(stage):
            self.servers.is_away = stage == "after"

        card = await self._fresh(tab)
        self.servers.on_send = on_send
        await self.approve(tab, card)
        await self.assistant.settled()
        self.servers.on_send, self.servers.is_away = None, False
        await self.show_all(tab)
        await self.look(tab)
        for again in tab.cards:
            if content_of(again) == content_of(card):
                await self.approve(tab, again)

    async def kill_in_send(self, tab):
        stage, reached, killed = self.chance.choice(["before", "after"]), [], asyncio.Event()

        async def on_send(now):
            if now == stage and not reached:
                reached.append(now)
                await killed.wait()
                raise Drop

        async def can_kill():
            return reached or await self.assistant.is_idle()

        self.servers.on_send = on_send
        await self.approve(tab)
        await eventually(can_kill)
        await getattr(self.assistant, "kill", self.assistant.stop)()
        killed.set()
        await self.assistant.start()

    async def restart(self, tab):
        await self.approve(tab)
        await self.assistant.restart()

    async def _send(self, tab, stage, fault):
        async def on_send(now):
            if now == stage:
                raise fault

        self.servers.on_send = on_send
        await self.approve(tab)

    async def _fresh(self, tab):
        """An open card that the tab has just seen."""
        await self.look(tab)
        while not tab.cards:
            await self.draft(tab)
            await self.look(tab)
        return self.chance.choice(tab.cards)

    def _click(self, http, card, decision):
        body = {"decision": decision, "digest": card["digest"]}
        return http.post(f"/approvals/{card['id']}", json=body)

    def _words(self):
        return f"Version {next(self.numbers)}."

    async def _script(self, code):
        """It may well be refused."""
        await self.assistant.post("/execute", code=code)
