"""HTTP routes. They only translate: the work is in `agents` and `services`."""

import re
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Depends, Path, Request
from fastapi.responses import RedirectResponse
from pydantic import BeforeValidator

from gofer.server.container import Container
from gofer.server.http.request_limits import check_shape
from gofer.services.base.errors import GoferError
from gofer.services.base.outbound.addresses import refuse_private
from gofer.services.base.people import audit, directory, scopes
from gofer.services.base.storage import ORGANIZATION, OWNER, Store, Tx
from gofer.services.base.text import jsontext
from gofer.services.base.text.jsontext import well_formed


async def _container(request: Request) -> Container:
    container: Container = request.state.container
    return container


async def _store(request: Request) -> Store:
    return (await _container(request)).db.of(request.state.visitor.owner)


@dataclass(frozen=True)
class Scope:
    """Where a request changes sources or policies: the person's own, or a shared `?scope=`."""

    store: Store
    person: Store

    async def changed(self, what: str, text: str) -> None:
        """Records an admin's change."""

        def record(tx: Tx) -> None:
            audit.record(tx, f"{text} in {scopes.label(self.store.owner)}.")
            tx.emit("changed", what=what)

        if self.store != self.person:
            await self.person.write(record)


async def _scope(request: Request, scope: str | None = None) -> Scope:
    person = await _store(request)
    return Scope(person.db.of(await person.read(scopes.to_change, scope)), person)


Scoped = Annotated[Scope, Depends(_scope)]
App = Annotated[Container, Depends(_container)]
Mine = Annotated[Store, Depends(_store)]  # the signed-in person's rows
MAX_ID = 2**63 - 1
Id = Annotated[int, Path(ge=0, le=MAX_ID)]
Text = Annotated[str, BeforeValidator(lambda v: well_formed(v) if isinstance(v, str) else v)]
OK = {"ok": True}


def visible_scopes(tx: Tx) -> list[Tx]:
    """An admin also sees the workspaces that they are not in."""
    shared = [ORGANIZATION, *scopes.names(tx)] if directory.is_admin(tx) else []
    return [tx, *(tx.of(scopes.to_change(tx, name)) for name in shared)]


async def json_of(request: Request) -> Any:
    """A body of any shape, checked as all JSON from outside is. An empty one is None."""
    check_shape(body := await request.body())
    try:
        return jsontext.loads(body or "null")
    except ValueError as error:
        raise GoferError("invalid_request", f"The body is not usable JSON: {error}.") from None


def address_of(app: Container, request: Request) -> str:
    """Where a browser reaches this Gofer."""
    own = f"{request.url.scheme}://{request.url.netloc}{request.scope.get('root_path', '')}"
    return app.settings.public_url or own


def to_page(request: Request, place: str = "") -> RedirectResponse:
    return RedirectResponse(f"{request.scope.get('root_path', '')}/{place and '#/' + place}", 303)


async def check_reach(app: Container, store: Store, *addresses: str) -> None:
    """Keeps anyone but the owner from having Gofer connect to a private host."""
    for address in addresses if store.owner != OWNER else ():
        for host in re.findall(r"(?:://|@)(\[[^]]+]|[^/:?#@\s,]+)", address):
            await refuse_private(unquote(host).strip("[]"), app.settings.private_origins)
