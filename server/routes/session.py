"""Signing in and out, and the health check."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from gofer import __version__
from server.routes import OK, Text
from services.errors import GoferError

router = APIRouter()
link = APIRouter(include_in_schema=False)


class Credentials(BaseModel):
    token: Text


@router.get("/health")
async def health() -> dict[str, Any]:
    return {"ok": True, "service": "gofer", "version": __version__}


@router.get("/meta")
async def meta(request: Request) -> dict[str, Any]:
    endpoints = sorted(request.app.openapi()["paths"])
    return {"status": "ok", "service": "gofer", "version": __version__, "endpoints": endpoints}


@link.get("/login")
async def follow_link(request: Request, token: str = "") -> Response:
    """Redirects, so that the token leaves the address bar. A wrong one meets the sign-in page."""
    response = RedirectResponse("/", 303)
    if request.app.state.access.is_token(token):
        request.app.state.access.sign_in(request, response)
    return response


@router.post("/session")
async def sign_in(request: Request, response: Response, body: Credentials) -> dict[str, bool]:
    if not request.app.state.access.is_token(body.token):
        raise GoferError("unauthorized", "That is not this Gofer's token.")
    request.app.state.access.sign_in(request, response)
    return OK


@router.delete("/session")
async def sign_out(request: Request, response: Response) -> dict[str, bool]:
    request.app.state.access.sign_out(response)
    return OK
