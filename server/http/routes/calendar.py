"""Calendars: connecting them, .ics files in and out, and the private feed."""

from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, StringConstraints

from gofer.server.http.routes import App, Mine, Text, address_of
from gofer.server.http.routes.connections import callback_url
from gofer.services.features.calendar import google, ics_export
from gofer.services.features.calendar.subscriptions import Subscriptions

router = APIRouter()
link = APIRouter(include_in_schema=False)
ICS = "text/calendar; charset=utf-8"


class Subscription(BaseModel):
    name: Annotated[Text, StringConstraints(pattern=r"\S", max_length=100)]
    url: Annotated[Text, StringConstraints(max_length=4000)]


@router.post("/calendar/connect")
async def connect(app: App, store: Mine, request: Request) -> dict[str, Any]:
    return {"ok": True, **await app.connector.begin(store, google.KIND, callback_url(app, request))}


@router.post("/calendar/subscriptions")
async def subscribe(app: App, store: Mine, body: Subscription) -> dict[str, Any]:
    row, reading = await Subscriptions(app.vault).add(store, body.name.strip(), body.url)
    return {"ok": True, "id": row.id, "events": len(reading.items), "problems": reading.problems}


@router.post("/calendar/import")
async def import_file(store: Mine, request: Request) -> dict[str, Any]:
    """The body is the file itself."""
    from gofer.services.features.calendar import ics_import

    report = await ics_import.import_file(store, await request.body(), "The file")
    return {"ok": True, **report.as_json()}


@router.get("/calendar/export")
async def export(store: Mine) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="gofer.ics"'}
    return Response(await ics_export.export(store), headers=headers, media_type=ICS)


@router.get("/calendar/feed")
async def feed_address(app: App, store: Mine, request: Request) -> dict[str, str | None]:
    key = await store.read(ics_export.feed_key, app.vault)
    return {"url": key and f"{address_of(app, request)}/calendar/{key}.ics"}


@router.post("/calendar/feed")
async def reset_feed(app: App, store: Mine, request: Request) -> dict[str, str | None]:
    await store.write(ics_export.set_feed, app.vault, on=True)
    return await feed_address(app, store, request)


@router.delete("/calendar/feed")
async def end_feed(app: App, store: Mine) -> dict[str, None]:
    await store.write(ics_export.set_feed, app.vault, on=False)
    return {"url": None}


@link.api_route("/calendar/{key}.ics", methods=["GET", "HEAD"])
async def feed(app: App, key: str) -> Response:
    return Response(await ics_export.feed(app.db, app.vault, key), media_type=ICS)
