"""Decides whether the mail that a follow-up waits for has come."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from gofer.services.base.storage import Store
from gofer.services.features.mail import query
from gofer.services.features.mail.accounts import MailAccounts
from gofer.services.features.mail.identity import Identity
from gofer.services.features.mail.mailbox import Mailbox, StoredMessage
from gofer.services.features.mail.mime import automatic, headers, message
from gofer.services.features.mail.mime.addresses import mailbox_key

PAGE = 25
MAX_PAGES = 8


@dataclass
class Outcome:
    is_answered: bool = False
    has_automatic_reply: bool = False
    undelivered: list[str] = field(default_factory=list)

    @property
    def remark(self) -> str:
        if self.undelivered:
            return f"({bounce_notice(list(dict.fromkeys(self.undelivered)))})"
        return "(Only an automatic reply has come.)" if self.has_automatic_reply else ""


def bounce_notice(recipients: list[str]) -> str:
    whom = f"Your mail to {', '.join(recipients)}" if recipients else "A mail of yours"
    return f"{whom} was not delivered."


async def check(accounts: MailAccounts, store: Store, awaited: str, since: datetime) -> Outcome:
    """`awaited` is a search. No automatic reply, bounce or own mail counts as an answer."""
    outcome, period = Outcome(), f"after:{int(since.timestamp())} -in:sent"
    rows = await accounts.chosen(store, None)
    me = await store.read(Identity.of, accounts)
    own, search = me.own_keys(), query.with_aliases(f"({awaited}) {period}", me.other_addresses())
    for account in rows:
        async with accounts.opened(store, account) as mailbox:
            await _look(mailbox, search, own, outcome)
            if outcome.is_answered:
                break
            reports = await mailbox.search(f"from:(mailer-daemon OR postmaster) {period}", PAGE)
        for stored in reports.messages:
            for address in automatic.failed_recipients(stored.mime) or []:
                if query.matches(awaited, _as_if_from(address, stored), account.name, since):
                    outcome.undelivered.append(address)
    return outcome


async def _look(mailbox: Mailbox, search: str, own: set[str], outcome: Outcome) -> None:
    token = None
    for _ in range(MAX_PAGES):
        page = await mailbox.search(search, PAGE, token)
        for stored in page.messages:
            if automatic.is_delivery_report(stored.mime):
                outcome.undelivered += automatic.failed_recipients(stored.mime) or []
            elif automatic.is_automatic_reply(stored.mime):
                outcome.has_automatic_reply = True
            elif not _is_own(stored, own):
                outcome.is_answered = True
        if outcome.is_answered or not (token := page.next_page):
            return


def _is_own(stored: StoredMessage, own: set[str]) -> bool:
    """The person's own mail reaches their inbox too, as a copy or through a list."""
    people = headers.people(stored.mime, "From")
    if not headers.text(stored.mime, "List-Id"):  # A contact form names its writer in Reply-To.
        people += headers.people(stored.mime, "Reply-To")
    return bool(people) and all(mailbox_key(person.address) in own for person in people)


def _as_if_from(address: str, bounce: StoredMessage) -> StoredMessage:
    """A bounce comes from a server, but a follow-up names the person whom the mail was for."""
    mime = message.parse(f"From: {address}\n\n".encode())
    mime.set_raw("Subject", headers.text(bounce.mime, "Subject"))
    return replace(bounce, mime=mime)
