"""The tools for events that reach other people.

A card shows a call's arguments, so these tools take as arguments all that the guests are told.
"""

from typing import Annotated

from pydantic import Field

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.core.toolbox import Caller, Shape, tool
from gofer.services.features.calendar import changes
from gofer.services.features.calendar.agenda import Span
from gofer.services.features.calendar.calendars import CalendarAccounts, NewEvent
from gofer.services.features.calendar.tools.events import Notes, Title
from gofer.services.features.calendar.tools.queries import Event, view
from gofer.services.features.mail import drafts
from gofer.services.features.mail.cards import DraftCards
from gofer.services.features.mail.identity import Identity
from gofer.services.features.mail.mime.composer import Letter, contact
from gofer.services.features.mail.mime.parts import File
from gofer.services.features.mail.tools.drafts import People

Invited = Annotated[People, Field(min_length=1)]


class Invitation(Shape):
    draft_id: str
    body: str


class GuestTools:
    def __init__(self, accounts: CalendarAccounts, cards: DraftCards) -> None:
        self._accounts, self._cards = accounts, cards

    @tool(effect="send", listed=False, resumable=True)
    async def invite_guests(
        self,
        caller: Caller,
        title: Title,
        guests: Invited,
        start: str,
        end: str | None = None,
        location: Notes = "",
        notes: Notes = "",
        account: str | None = None,
    ) -> Event:
        """Add a meeting to Google Calendar, and have Google invite its guests."""
        row = await self._accounts.for_new_event(caller.store, account)
        span = Span.parse(start, end, await caller.store.read(preferences.timezone))
        event = NewEvent(title, span, location, notes, [contact(guest).address for guest in guests])
        return view(await changes.add(self._accounts, caller, row, event))

    @tool(effect="send", listed=False, resumable=True)
    async def move_with_guests(
        self,
        caller: Caller,
        id: str,
        title: str,
        guests: People,
        current_start: str,
        start: str,
        end: str | None = None,
    ) -> Event:
        """Move a meeting in Google Calendar, and have Google tell its guests.

        Args:
            title: With `guests` and `currentStart`, exactly as calendar.events gives them.
        """
        async with changes.single_event(self._accounts, caller.store, id) as (calendar, event):
            real = event.entry
            if changes.moved_from(event, caller):
                return view(real)
            shown_start = Span.parse(current_start, None, real.span.tz).start
            shown = title, {guest.lower() for guest in guests}, shown_start
            if shown != (real.title, {guest.lower() for guest in real.guests}, real.span.start):
                raise GoferError(
                    "conflict",
                    "Nothing was moved, because the event is no longer as its card showed it.",
                    fix=f"It is “{real.title}” at {real.span.texts()[0]},"
                    f" with guests {real.guests}.",
                )
            span = event.moved_to(start, end)
            moved = await changes.move(calendar, caller, event, span, notify_guests=True)
        return view(moved.entry)

    @tool(effect="write", listed=False, resumable=True)
    async def draft_invitation(
        self,
        caller: Caller,
        title: Title,
        to: Invited,
        start: str,
        end: str | None = None,
        location: Notes = "",
        notes: Notes = "",
        account: str | None = None,
    ) -> Invitation:
        """Draft a mail that carries a calendar invitation (.ics) to a meeting, from any mailbox.

        It waits on a card like any draft. To change the event, delete the draft and make another.
        """
        from gofer.services.features.calendar import invitations

        row = (await self._cards.accounts.chosen(caller.store, account))[0]
        span = Span.parse(start, end, await caller.store.read(preferences.timezone))
        me = (await caller.store.read(Identity.of, self._cards.accounts)).sender(row)
        guests = list(map(contact, to))
        request = invitations.MeetingRequest(title, span, location, notes, me, guests)
        data = request.as_ics(caller.call_id, caller.store.db.clock())
        file = File("invite.ics", "text/calendar", data, len(data), "utf-8")
        letter = Letter(me, guests, f"Invitation: {title}", request.as_text(), files=[file])
        card = await drafts.DraftEditor(self._cards).create(caller, row, letter)
        return Invitation(draft_id=card.id, body=card.arguments["body"])
