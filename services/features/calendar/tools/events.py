"""Events that are the person's alone. Each change is noted in the chat, with Undo."""

from typing import Annotated, Any

from pydantic import StringConstraints

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, tables
from gofer.services.core.chat import conversation
from gofer.services.core.toolbox import Caller, tool
from gofer.services.features.accounts import connections
from gofer.services.features.accounts.connections import Connector
from gofer.services.features.calendar import changes
from gofer.services.features.calendar.agenda import AgendaEntry, Span
from gofer.services.features.calendar.google import KIND
from gofer.services.features.calendar.tools.queries import Event, view

Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Notes = Annotated[str, StringConstraints(strip_whitespace=True, max_length=8000)]
TEXTS = ("summary", "location", "description")  # as Google names them


class Editing:
    def __init__(self, connector: Connector) -> None:
        self._connector = connector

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
        google = await changes.account(self._connector, caller.store, account)
        span = Span.parse(start, end, await caller.store.read(preferences.timezone))
        fields = dict(zip(TEXTS, (title, location, notes), strict=True))
        entry = await changes.add(google, caller, span, fields)
        await caller.store.write(_note, caller, "added", entry, None, list(fields.values()))
        return view(entry)

    @tool(effect="write", resumable=True)
    async def move_event(
        self, caller: Caller, id: str, start: str, end: str | None = None
    ) -> Event:
        """Move one that has no guests. It keeps its length."""
        found = await changes.find(self._connector, caller.store, id)
        if not (before := found.moved_from(caller)):
            if await found.reaches_others():
                raise GoferError(
                    "has_guests",
                    f"Nothing was moved, because others share “{found.entry.title}”.",
                    fix="Use calendar.moveWithGuests({id, title, guests, currentStart, start}),"
                    " which asks the person.",
                )
            before = found.entry.span
            found = await changes.move(found, caller, found.at(start, end), tell=False)
        await caller.store.write(_note, caller, "moved", found.entry, before)
        return view(found.entry)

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
        if not (found := await self._still_there(caller, id)):
            if before:
                raise GoferError("conflict", "That event has been deleted since.")
            return
        now = found.entry.span
        if before and now == Span.parse(*before, found.tz):
            return
        is_edited = text is not None and text != [found.event.get(name, "") for name in TEXTS]
        is_edited |= bool(found.event.get("recurrence"))
        if is_edited or now != Span.parse(*left, found.tz) or await found.reaches_others():
            raise GoferError("conflict", "That has changed again since, so it was left as it is.")
        if before:
            await changes.move(found, caller, Span.parse(*before, found.tz), tell=False)
        else:
            await found.google.call("DELETE", found.path, sendUpdates="none")

    async def _still_there(self, caller: Caller, event_id: str) -> changes.Found | None:
        accounts = await caller.store.read(connections.listed, KIND)
        if event_id.partition("~")[0] not in [str(account.id) for account in accounts]:
            message = "That calendar is no longer connected, so nothing was undone."
            raise GoferError("conflict", message, fix="Connect it again first.")
        return await changes.look_up(self._connector, caller.store, event_id)


def _note(
    tx: Tx,
    caller: Caller,
    verb: str,
    entry: AgendaEntry,
    before: Span | None,
    texts: list[str] | None = None,
) -> None:
    path = "calendar.restoreEvent"
    undo: dict[str, Any] = {"id": entry.id, "left": list(entry.span.texts())}
    undo["before"] = before and list(before.texts())
    if caller.resumed and any(
        undo.items() <= row.arguments.items() for row in tx.all(tables.undos, tool=path)
    ):
        return
    text = f"Event {verb}: {entry.title} · {entry.span.in_words()}"
    conversation.note(tx, text, undo=(path, undo | {"text": texts}))
