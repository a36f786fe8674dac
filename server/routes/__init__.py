"""HTTP routes. They only translate: the work is in `agents` and `services`."""

from typing import Annotated

from fastapi import Depends, Path, Request
from pydantic import BeforeValidator

from server.parts import Parts
from services.jsontext import well_formed
from services.storage import Store


async def _parts(request: Request) -> Parts:
    parts: Parts = request.app.state.parts
    return parts


async def _store(request: Request) -> Store:
    return (await _parts(request)).db.of(request.state.visitor.owner)


App = Annotated[Parts, Depends(_parts)]
Mine = Annotated[Store, Depends(_store)]  # the signed-in person's rows
MAX_ID = 2**63 - 1
Id = Annotated[int, Path(ge=0, le=MAX_ID)]
Text = Annotated[str, BeforeValidator(lambda v: well_formed(v) if isinstance(v, str) else v)]
OK = {"ok": True}
