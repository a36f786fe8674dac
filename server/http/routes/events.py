"""Server-sent events. Stored ones have ids and can be resumed; the reply being written has none."""

from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Header, Request
from sse_starlette import EventSourceResponse

from gofer.server.http.auth import Visitor
from gofer.server.http.routes import Mine
from gofer.services.base.storage import Row, Store, Tx
from gofer.services.base.storage.tables import events
from gofer.services.base.text import jsontext

router = APIRouter()
PAGE = 200
POLL_SECONDS = 2


@router.get("/events")
async def follow(
    store: Mine, request: Request, after: str = "", last_event_id: Annotated[str, Header()] = ""
) -> EventSourceResponse:
    last, stale = await store.read(_resume_point, last_event_id or after)
    return EventSourceResponse(_stream(store, request.state.visitor, last, stale), sep="\n")


def _resume_point(tx: Tx, seen: str) -> tuple[int, bool]:
    newest = tx.first(events, order=events.c.id.desc())
    oldest = tx.first(events, order=events.c.id)
    first, last = (oldest.id, newest.id) if oldest and newest else (1, 0)
    if seen.isascii() and seen.isdecimal() and len(seen) < 19 and first - 1 <= int(seen) <= last:
        return int(seen), False
    return last, bool(seen)


def _news(tx: Tx, visitor: Visitor, last: int) -> list[Row] | None:
    """None once the sign-in has ended. That is looked at last, so no later event gets past it."""
    rows = tx.all(events, events.c.id > last, order=events.c.id, limit=PAGE)
    return rows if visitor.is_current(tx) else None


async def _stream(
    store: Store, visitor: Visitor, last: int, stale: bool
) -> AsyncIterator[dict[str, Any]]:
    live, shown = store.db.live, None
    with live.watch(store.owner) as watcher:
        yield _event("hello", {"stale": stale}, last)
        while not live.closed:
            typing = live.typing.get(store.owner)  # read first: `done` must follow the message
            watcher.has_events |= bool(typing) and shown is None  # so the sign-in is checked
            while watcher.has_events:
                watcher.has_events = False
                if (rows := await store.read(_news, visitor, last)) is None:
                    yield _event("signed_out", {})
                    return
                watcher.has_events |= len(rows) == PAGE
                for row in rows:
                    last = row.id
                    yield _event(row.name, row.data, row.id)
            if typing != shown:
                yield _event("typing", _difference(shown or "", typing))
                shown = typing
            await watcher.wait(POLL_SECONDS)


def _difference(shown: str, text: str | None) -> dict[str, Any]:
    kept = shown if text and text.startswith(shown) else ""
    offset = len(kept.encode("utf-16-le")) // 2  # as JavaScript counts
    return {"offset": offset, "text": (text or "")[len(kept) :], "done": text is None}


def _event(name: str, data: Any, event_id: int | None = None) -> dict[str, Any]:
    event = {"event": name, "data": jsontext.dumps(data)}
    return event if event_id is None else {**event, "id": str(event_id)}
