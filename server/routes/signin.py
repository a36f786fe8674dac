"""Signing in to a source, and out."""

from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse

from server.routes import OK, App, Mine
from services.errors import GoferError
from services.sources.signin.flows import CALLBACK
from services.sources.signin.methods import Method

router = APIRouter()
link = APIRouter(include_in_schema=False)


@router.put("/sources/{name}/sign-in")
async def sign_in_to_source(
    app: App, store: Mine, request: Request, name: str, body: Method
) -> dict[str, Any]:
    """For the OAuth code flow the answer has a `redirect_url`, to be opened in a browser."""
    address = app.settings.public_url or str(request.base_url).rstrip("/")
    source = await app.sources.link(store, name)
    if url := await app.sign_ins.enter(source, body, address + CALLBACK):
        return {"ok": True, "redirect_url": url}
    try:
        await app.sources.refresh(store, name)
    except GoferError as error:
        if error.code == "sign_in_needed":  # whose own text is for an agent
            raise GoferError(error.code, f"{name} did not accept this sign-in.") from None
        raise GoferError(error.code, f"The sign-in is kept, but: {error}") from None
    return OK


@router.delete("/sources/{name}/sign-in")
async def sign_out_of_source(app: App, store: Mine, name: str) -> dict[str, bool]:
    await app.sign_ins.sign_out(await app.sources.link(store, name))
    return OK


@link.get(CALLBACK)
async def signed_in(
    app: App, state: str = "", code: str = "", iss: str | None = None, error: str = "no code"
) -> RedirectResponse:
    """Where the browser lands after OAuth. The one-time state is its credential."""
    try:
        store, pending = await app.sign_ins.flows.claim(app.db, state)
        if not code:
            raise GoferError("sign_in_refused", f"The sign-in did not finish: {error[:60]}.")
        source = await app.sources.link(store, pending.source)
        await app.sign_ins.flows.complete(source, pending, code, iss)
        await app.sources.refresh(store, pending.source)
    except GoferError as problem:
        query = urlencode({"problem": str(problem)})
        return RedirectResponse(f"/#/connections?{query}", 303)
    return RedirectResponse("/#/connections", 303)
