"""HTTP routes. They only translate: the work is in `agents` and `services`."""

from typing import Annotated, Any

from fastapi import Depends, Path, Request
from pydantic import BeforeValidator

from server.parts import Parts
from services import jsontext
from services.errors import GoferError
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


async def json_of(request: Request) -> Any:
    """A body of any shape, checked as all JSON from outside is. An empty one is None."""
    try:
        return jsontext.loads(await request.body() or "null")
    except ValueError as error:
        raise GoferError("invalid_request", f"The body is not usable JSON: {error}.") from None
