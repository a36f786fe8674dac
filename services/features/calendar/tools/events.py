"""The tools for events that only the person sees. Each change is noted in the chat, with Undo."""

from typing import Annotated, Any

from pydantic import StringConstraints

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, tables
from gofer.services.core.chat import conversation
from gofer.services.core.toolbox import Caller, tool
from gofer.services.features.calendar import changes
from gofer.services.features.calendar.agenda import AgendaEntry, Span
from gofer.services.features.calendar.calendars import CalendarAccounts, NewEvent
from gofer.services.features.calendar.tools.queries import Event, view

Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Notes = Annotated[str, StringConstraints(strip_whitespace=True, max_length=8000)]


class EventTools:
    def __init__(self, accounts: CalendarAccounts) -> None:
        self._accounts = accounts

    @tool(effect="write", resumable=True)
    async def add_event(
        self,
        caller: Caller,
        title: Title,
        start: str,
        end: str | None = None,
        location: Notes = "",
        notes: Notes = "",
        account: str | None = None,
    ) -> Event:
        """To Google Calendar. With guests: search for inviteGuests, or draftInvitation by mail."""
        row = await self._accounts.for_new_event(caller.store, account)
        span = Span.parse(start, end, await caller.store.read(preferences.timezone))
        entry = await changes.add(
            self._accounts, caller, row, NewEvent(title, span, location, notes)
        )
        await caller.store.write(_note, caller, "added", entry, None, [title, location, notes])
        return view(entry)

    @tool(effect="write", resumable=True)
    async def move_event(
        self, caller: Caller, id: str, start: str, end: str | None = None
    ) -> Event:
        """Move one that has no guests. It keeps its length."""
        async with changes.single_event(self._accounts, caller.store, id) as (calendar, event):
            if not (before := changes.moved_from(event, caller)):
                if await calendar.is_shared(event):
                    raise GoferError(
                        "has_guests",
                        f"Nothing was moved, because others share “{event.entry.title}”.",
                        fix="Use calendar.moveWithGuests({id, title, guests, currentStart, start}),"
                        " which asks the person.",
                    )
                before = event.entry.span
                event = await changes.move(calendar, caller, event, event.moved_to(start, end))
        await caller.store.write(_note, caller, "moved", event.entry, before)
        return view(event.entry)

    @tool(effect="write", hidden=True)
    async def restore_event(
        self,
        caller: Caller,
        id: str,
        left: tuple[str, str],
        before: tuple[str, str] | None,
        text: list[str] | None = None,
    ) -> None:
        """Undo an event's move, or with no `before` its adding, if it still has that `text`."""
        account, own_id = await self._accounts.locate(caller.store, id)
        if account is None:
            message = "That calendar is no longer connected, so nothing was undone."
            raise GoferError("conflict", message, fix="Connect it again first.")
        tz = await caller.store.read(preferences.timezone)
        async with self._accounts.writable.opened(caller.store, account) as calendar:
            if not (event := await calendar.find(own_id, tz)):
                if before:
                    raise GoferError("conflict", "That event has been deleted since.")
                return
            now = event.entry.span
            if before and now == Span.parse(*before, tz):
                return
            is_edited = event.repeats or (text is not None and text != event.texts)
            if is_edited or now != Span.parse(*left, tz) or await calendar.is_shared(event):
                message = "That has changed again since, so it was left as it is."
                raise GoferError("conflict", message)
            if before:
                await changes.move(calendar, caller, event, Span.parse(*before, tz))
            else:
                await calendar.delete(event)


def _note(
    tx: Tx,
    caller: Caller,
    verb: str,
    entry: AgendaEntry,
    before: Span | None,
    texts: list[str] | None = None,
) -> None:
    """Notes the change in the chat with Undo, unless an attempt before a crash has done so."""
    path = "calendar.restoreEvent"
    undo: dict[str, Any] = {"id": entry.id, "left": list(entry.span.texts())}
    undo["before"] = before and list(before.texts())
    if caller.resumed and any(
        undo.items() <= row.arguments.items() for row in tx.all(tables.undos, tool=path)
    ):
        return
    text = f"Event {verb}: {entry.title} · {entry.span.in_words()}"
    conversation.note(tx, text, undo=(path, undo | {"text": texts}))
