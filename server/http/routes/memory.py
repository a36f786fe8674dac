"""Searching, facts, forgetting and leaving."""

from tempfile import TemporaryFile
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from gofer.agents.forget import forget as forget_words
from gofer.agents.jobs import retention
from gofer.server.http.routes import OK, App, Id, Mine, Text
from gofer.services.core.toolbox import Caller
from gofer.services.features import export as exporting
from gofer.services.features.forget import erasure
from gofer.services.features.memory import facts

router = APIRouter()


class Fact(BaseModel):
    text: Text


class Forgetting(BaseModel):
    words: Text = Field(max_length=2000)
    digest: str | None = None
    ids: list[Text] | None = None  # of the records to forget; by default, those listed as ticked


@router.get("/memory/search")
async def search(
    app: App,
    store: Mine,
    q: str = "",
    limit: Annotated[int, Query(ge=1, le=500)] = 10,
    since: Annotated[str | None, Query(alias="from")] = None,
    to: str | None = None,
) -> dict[str, Any]:
    """Not through the toolbox, whose journal would keep a copy of what was looked for."""
    return {"results": await app.memory.search(Caller(store), q, since, to, limit)}


@router.get("/memory/facts")
async def list_facts(store: Mine) -> dict[str, Any]:
    return {"facts": await store.read(lambda tx: [facts.view(tx, f) for f in facts.listed(tx)])}


@router.post("/memory/facts")
async def add_fact(app: App, store: Mine, body: Fact) -> dict[str, bool]:
    await app.toolbox.call_as_person(store, "facts.keep", {"text": body.text, "source": "written"})
    return OK


@router.put("/memory/facts/{fact_id}")
async def edit_fact(app: App, store: Mine, fact_id: Id, body: Fact) -> dict[str, bool]:
    arguments = {"text": body.text, "source": "written", "replaces": fact_id}
    await app.toolbox.call_as_person(store, "facts.keep", arguments)
    return OK


@router.delete("/memory/facts/{fact_id}")
async def delete_fact(store: Mine, fact_id: Id) -> dict[str, Any]:
    """`POST /undo/{undo}` puts it back."""
    return {"ok": True, "undo": await store.write(facts.delete, fact_id)}


@router.post("/memory/forget")
async def forget(store: Mine, body: Forgetting) -> dict[str, Any]:
    """With no digest, only lists what matches. With that list's digest, forgets those
    of its records that are ticked.
    """
    if (confirmed := body.digest) is None:
        return await store.read(erasure.preview, body.words)
    await retention.erase(store, lambda tx: forget_words(tx, body.words, confirmed, body.ids))
    return dict(OK)


@router.delete("/chat/history")
async def clear_chat(store: Mine) -> dict[str, bool]:
    await retention.erase(store, erasure.clear_chat)
    return OK


@router.get("/export")
async def export(store: Mine) -> StreamingResponse:
    file = TemporaryFile()  # noqa: SIM115
    await exporting.write(store, file)
    file.seek(0)
    headers = {"Content-Disposition": 'attachment; filename="gofer-export.zip"'}
    chunks = iter(lambda: file.read(1 << 16), b"")
    return StreamingResponse(chunks, 200, headers, "application/zip", BackgroundTask(file.close))
