"""Someone who uses Gofer over HTTP, through any server, and tries again until it answers."""

import asyncio
import re
import time
from collections import deque

import httpx2

from gofer.services.core.scripts.rate_limits import MAX_ACTIVE_RUNS
from tests.fakes.mail_servers import ADDRESS, PASSWORD
from tests.faults import plan
from tests.faults.outside import DRAFT
from tests.harness import TOKEN
from tests.mail import connect, mail

STAYS_LOST = 0.3  # A mail that has not arrived after these seconds is taken to be lost.
UNHEARD = 8  # The most messages that are sent ahead of their replies.


class Person:
    def __init__(self, http, servers, jobs):
        self.jobs = {job.text: job for job in jobs}
        self.to_send = asyncio.Queue()
        self.history = []
        self._http, self._servers = http, deque(servers)

    async def settle_in(self, number, outside):
        name, self._outside = f"person{number}", outside
        owner = {"Authorization": f"Bearer {TOKEN}"}
        invited = await self._ask("POST", "/people", json={"name": name}, headers=owner)
        await self.post("/session", token=invited["token"])
        document = f"{outside.bank_url}/openapi.json"
        await self.post("/sources", kind="openapi", name="bank", location=document)
        await self.post("/policies", action="allow", tool="bank.*")
        await self._ask("PUT", "/spending/caps", json={})
        self.mailbox = outside.mailbox(number, f"{name}@example.com")
        self.has_imap = number in outside.imap
        if self.has_imap:
            imap, smtp = (
                url.rpartition("@")[2] for url in (self.mailbox.imap_url, self.mailbox.smtp_url)
            )
            account = {"address": ADDRESS, "password": PASSWORD}
            await self.post("/connections/imap", imap_server=imap, smtp_server=smtp, **account)
        else:
            await connect(self, outside.composio, f"{name}@example.com")
        for job in self.jobs.values():
            for _ in range(plan.ARCHIVED * (job.kind == "archive")):
                await self.mailbox.deliver(mail(f"[{job.text}]"))

    async def keep_sending(self):
        while job := await self.to_send.get():
            while self._is_far_ahead():
                await asyncio.sleep(0.1)
            body = {"messages": [{"role": "user", "content": job.text}]}
            await self._ask("POST", "/chat/send", json=body, headers={"Idempotency-Key": job.text})
            job.accepted = True

    def _is_far_ahead(self):
        """Past its limits Gofer rightly refuses a job, and this model would not ask again."""
        sent = [job for job in self.jobs.values() if job.accepted]
        reported = self.told("done", "doubt", "failed", "miscounted")
        unreported = sum(job.kind != "chat" for job in sent) - len(reported)
        return len(sent) - len(self.told("heard")) >= UNHEARD or unreported >= MAX_ACTIVE_RUNS

    async def keep_deciding(self):
        while True:
            await self.catch_up()
            for card in (await self.get("/approvals?doubted=true"))["approvals"]:
                if decision := await self._decision(card):
                    await self.post(
                        f"/approvals/{card['id']}", decision=decision, digest=card["digest"]
                    )
            await asyncio.sleep(0.4)

    async def _decision(self, card):
        job = self.jobs[card["arguments"]["subject"]]
        if card["status"] == "unknown":
            if job.kind != "insist" or self._outside.times_sent(job.text):
                return None
            await asyncio.sleep(STAYS_LOST)  # A person would take a moment to ask the recipient.
            return None if self._outside.times_sent(job.text) else "approve"
        if job.kind in ("approve", "insist"):  # A send that failed is approved again.
            job.approved_at = job.approved_at or time.monotonic()
            return "approve"
        return "decline" if job.kind == "decline" else None

    async def draft(self, job):
        """Gives its card."""
        self.jobs[job.text] = job
        made = await self.run(f"return {DRAFT.replace('JOB', job.text)}")
        return await self.get(f"/approvals/{made['id']}")

    async def run(self, code):
        result = await self.post("/execute", code=code)
        assert result["success"], result["error"]
        return result["output"]

    async def catch_up(self):
        known = self.history[-1]["id"] if self.history else 0
        self.history += await self._since(known, 15)

    async def read_all(self):
        """What the checker goes by: all of it afresh, with each card as it now stands."""
        history, cards = await self._since(0, 1000), {}
        for card in filter(None, (message.get("card") for message in history)):
            cards.setdefault(card["arguments"]["subject"], []).append(card)
        return history, cards

    def told(self, *words, history=None):
        """The jobs of which a reply said one of these words, in order."""
        replies = [m["content"] for m in history or self.history if m["kind"] == "reply"]
        return re.findall(rf"\b(?:{'|'.join(words)})=(\w+:\d+)", " ".join(replies))

    async def get(self, path):
        return await self._ask("GET", path)

    async def post(self, path, /, **body):
        return await self._ask("POST", path, json=body)

    async def _since(self, known, limit):
        found, more = [], {}
        while True:
            page = await self._ask("GET", "/chat/history", params={"limit": limit, **more})
            found = page["messages"] + found
            if not page["has_more"] or found[0]["id"] <= known:
                return [message for message in found if message["id"] > known]
            more = {"before": found[0]["id"]}

    async def _ask(self, method, path, **options):
        while True:
            self._servers.rotate()
            try:
                answer = await self._http.request(method, self._servers[0] + path, **options)
                if answer.status_code not in (429, 500, 503):
                    assert answer.is_success, f"{method} {path}: {answer.text}"
                    return answer.json()
            except httpx2.TransportError:
                pass
            await asyncio.sleep(0.1)
