"""Routes for calendars: connecting them, importing and exporting .ics files, and the feed."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, StringConstraints

from gofer.server.http.routes import App, Mine, Ok, Text, address_of, gives, takes
from gofer.server.http.routes.connections import ConnectionRedirect, callback_url
from gofer.services.base.json_shape import JsonShape
from gofer.services.features.calendar import google, ics_export, subscriptions
from gofer.services.features.calendar.import_summary import ImportSummary

router = APIRouter()
open_router = APIRouter(include_in_schema=False)
ICS = "text/calendar; charset=utf-8"


class NewSubscription(BaseModel):
    name: Annotated[Text, StringConstraints(pattern=r"\S", max_length=100)]
    url: Annotated[Text, StringConstraints(max_length=4000)]


class Subscribed(Ok):
    id: int
    events: int
    problems: list[str]


class CalendarImported(Ok, ImportSummary):
    pass


class FeedAddress(JsonShape):
    """`url` is null while the private feed is turned off."""

    url: str | None


@router.post("/calendar/connect")
async def connect(app: App, store: Mine, request: Request) -> ConnectionRedirect:
    return {"ok": True, **await app.connector.begin(store, google.KIND, callback_url(app, request))}


@router.post("/calendar/subscriptions")
async def subscribe(app: App, store: Mine, body: NewSubscription) -> Subscribed:
    row, file = await subscriptions.subscribe(app.connector, store, body.name.strip(), body.url)
    return {"ok": True, "id": row.id, "events": file.events, "problems": file.problems}


@router.post("/calendar/import", openapi_extra=takes("text/calendar"))
async def import_file(store: Mine, request: Request) -> CalendarImported:
    """The body is the file itself."""
    from gofer.services.features.calendar import ics_import

    report = await ics_import.import_file(store, await request.body(), "The file")
    return {"ok": True, **report.as_json()}


@router.get("/calendar/export", response_class=Response, responses=gives("text/calendar"))
async def export(store: Mine) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="gofer.ics"'}
    return Response(await ics_export.export(store), headers=headers, media_type=ICS)


@router.get("/calendar/feed")
async def feed_address(app: App, store: Mine, request: Request) -> FeedAddress:
    key = await store.read(ics_export.feed_key, app.vault)
    return {"url": key and f"{address_of(app, request)}/calendar/{key}.ics"}


@router.post("/calendar/feed")
async def reset_feed(app: App, store: Mine, request: Request) -> FeedAddress:
    await store.write(ics_export.set_feed, app.vault, on=True)
    return await feed_address(app, store, request)


@router.delete("/calendar/feed")
async def end_feed(app: App, store: Mine) -> FeedAddress:
    await store.write(ics_export.set_feed, app.vault, on=False)
    return {"url": None}


@open_router.api_route("/calendar/{key}.ics", methods=["GET", "HEAD"])
async def feed(app: App, key: str) -> Response:
    return Response(await ics_export.feed(app.db, app.vault, key), media_type=ICS)
