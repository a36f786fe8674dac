"""What a calendar provider must do, and the person's calendars of all providers.

A provider that can only read is a `CalendarProvider`. One that can also add and move events is a
`WritableCalendarProvider`. A failure is a `GoferError`; its code is `connection_expired` if the
person must connect again, and `outcome_unknown` if a write may or may not have been made.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Protocol
from zoneinfo import ZoneInfo

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store
from gofer.services.base.storage.tables import Connection
from gofer.services.features.accounts.connected import ConnectedAccounts
from gofer.services.features.accounts.providers import AccountProvider
from gofer.services.features.calendar.agenda import Agenda, AgendaEntry, Span


@dataclass(frozen=True)
class NewEvent:
    title: str
    span: Span
    location: str
    notes: str
    guests: Sequence[str] = ()  # The provider invites these addresses.


@dataclass(frozen=True)
class StoredEvent:
    """An event as the calendar holds it now."""

    id: str  # The provider's own id. `entry.id` is the `public_id` of it.
    entry: AgendaEntry
    texts: list[str]  # Its title, location and notes as they were written, each "" if absent.
    repeats: bool = False  # It is a whole series, and not one occurrence.
    move_note: str = ""  # The note that its last `move` was given.

    def moved_to(self, start: str, end: str | None) -> Span:
        """The time that it would take up from `start`. With no `end`, it keeps its length."""
        old = self.entry.span
        new = Span.parse(start, end, old.tz)
        if end or new.all_day != old.all_day:
            return new
        if not new.all_day:
            return replace(new, end=new.start + (old.end - old.start))
        first, days = new.local[0].date(), old.local[1].date() - old.local[0].date()
        return Span.of_days(first, first + days, old.tz)


class Calendar(Protocol):
    """One account, which may hold several calendars."""

    async def agenda(self, span: Span) -> Agenda:
        """The occurrences that overlap `span`. Only those that can be changed have an id."""


class WritableCalendar(Calendar, Protocol):
    async def find(self, event_id: str, tz: ZoneInfo) -> StoredEvent | None:
        """None if there is no such event, or it has been cancelled."""

    async def is_shared(self, event: StoredEvent) -> bool:
        """Whether anyone else would see a change, as a guest or as the calendar's owner."""

    async def add(self, event: NewEvent, key: str, *, is_retry: bool) -> AgendaEntry:
        """Adds one event for each `key`, which is 32 hexadecimal digits.

        `is_retry` says that an attempt before a crash may have added it already.
        """

    async def move(
        self, event: StoredEvent, span: Span, note: str, *, notify_guests: bool
    ) -> StoredEvent:
        """Stores `note` with the event in the same write, so that a replay can tell it was made."""

    async def delete(self, event: StoredEvent) -> None:
        """Deletes an event that has no guests, and notifies nobody."""


# The base class of what a feature lists in `calendars`.
CalendarProvider = AccountProvider[Calendar]


class WritableCalendarProvider(AccountProvider[WritableCalendar]):
    title: ClassVar[str]  # What error messages call it, such as "Google Calendar".


class CalendarAccounts(ConnectedAccounts[Calendar]):
    @property
    def writable(self) -> ConnectedAccounts[WritableCalendar]:
        return ConnectedAccounts(self.connector, self._writable_providers())

    async def for_new_event(self, store: Store, address: str | None) -> Connection:
        """The writable account with this address, or else the first."""
        fix = "It can be connected on the Connections page. Subscriptions cannot be changed."
        none = GoferError("not_connected", f"No {self._titles()} is connected.", fix=fix)
        return (await self.writable.matching(store, address, none=none))[0]

    async def locate(self, store: Store, event_id: str) -> tuple[Connection | None, str]:
        """Splits a `public_id` into its writable account, if connected, and the provider's id."""
        number, _, own_id = event_id.partition("~")
        accounts = await self.writable.all(store)
        return next((row for row in accounts if str(row.id) == number), None), own_id

    def no_such_event(self, event_id: str) -> GoferError:
        titles = self._titles()
        message = f"{event_id[:80]!r} is not an event in a {titles}, so nothing was changed."
        return GoferError("not_found", message, fix="tools.calendar.events gives the ids.")

    def _writable_providers(self) -> dict[str, WritableCalendarProvider]:
        return {k: p for k, p in self.providers.items() if isinstance(p, WritableCalendarProvider)}

    def _titles(self) -> str:
        return " or ".join(provider.title for provider in self._writable_providers().values())
