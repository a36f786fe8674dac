"""Signing in to a source, and out."""

from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse

from server.routes import OK, App, Scoped, address_of, to_page
from services.errors import GoferError
from services.sources.link import Link
from services.sources.signin.flows import CALLBACK
from services.sources.signin.methods import Method
from services.storage import OWNER, Store, Tx

router = APIRouter()
link = APIRouter(include_in_schema=False)


@router.put("/sources/{name}/sign-in")
async def sign_in_to_source(
    app: App, scope: Scoped, request: Request, name: str, body: Method
) -> dict[str, Any]:
    """For the OAuth code flow the answer has a `redirect_url`, to be opened in a browser."""
    source = await app.sources.link(scope.store, name)
    source.by_owner = scope.person.owner == OWNER
    url = await app.sign_ins.enter(source, body, address_of(app, request) + CALLBACK)
    await scope.changed("sources", f"Set the sign-in of {name}")
    if url:
        return {"ok": True, "redirect_url": url}
    try:
        await _load(app, scope.store, source)
    except GoferError as error:
        if error.code == "sign_in_needed":  # whose own text is for an agent
            raise GoferError(error.code, f"{name} did not accept this sign-in.") from None
        raise GoferError(error.code, f"The sign-in is kept, but: {error}") from None
    return OK


@router.delete("/sources/{name}/sign-in")
async def sign_out_of_source(app: App, scope: Scoped, name: str) -> dict[str, bool]:
    await app.sign_ins.sign_out(await app.sources.link(scope.store, name))
    await scope.changed("sources", f"Removed the sign-in of {name}")
    return OK


@link.get(CALLBACK)
async def signed_in(
    app: App,
    request: Request,
    state: str = "",
    code: str = "",
    iss: str | None = None,
    error: str = "no code",
) -> RedirectResponse:
    """Where the browser lands after OAuth. The one-time state is its credential."""
    try:
        store, pending = await app.sign_ins.flows.claim(app.db, state)
        if not code:
            raise GoferError("sign_in_refused", f"The sign-in did not finish: {error[:60]}.")
        source = await app.sources.link(store, pending.source)
        await app.sign_ins.flows.complete(source, pending, code, iss)
        await _load(app, store, source)
    except GoferError as problem:
        query = urlencode({"problem": str(problem)})
        return to_page(request, f"connections?{query}")
    return to_page(request, "connections")


async def _load(app: App, store: Store, signed: Link) -> None:
    """A member's own sign-in does not change which tools everyone has."""
    await store.write(Tx.emit, "changed", what="sources")
    if signed.source.owner == store.owner or signed.source.status != "ready":
        await app.sources.refresh(store, signed.source.name)
