"""Who a request is from, what their token allows, and a brake on guessing."""

import hashlib
import hmac
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from starlette.requests import HTTPConnection
from starlette.responses import Response

from services.errors import GoferError
from services.people import directory, tokens
from services.recent import Recent
from services.storage import OWNER, Database, Tx

GUESSES, GUESS_SECONDS = 10, 300
_UNREAD = "export|sources|tokens|people|audit|calendar/feed|notifications/phone|remote/|mcp"
# What each right opens, as "METHOD path". A person may do the rest, and no token.
RIGHTS = {
    "tools": r"\w+ /mcp|POST /execute|GET /tools|\w+ /remote/.*",
    "read": r"GET /(?!export|sources|tokens|people|audit|calendar/feed|notifications/phone"
    r"|remote/|mcp|metrics|executors).*",
    "chat": r"POST /(chat/send|files)|GET /(chat/history|events|files/.*)",
    "approve": r"\w+ /approvals(/.*)?",
    "metrics": r"GET /metrics",
}
Identify = Callable[[HTTPConnection], Awaitable[str | None]]


@dataclass(frozen=True)
class Visitor:
    """It is `request.state.visitor`."""

    owner: str
    token_id: str | None = None
    rights: tuple[str, ...] | None = None  # a program's; a person has all

    def has(self, right: str) -> bool:
        return self.rights is None or right in self.rights

    def may(self, method: str, path: str) -> bool:
        asked = f"{method} {path}"
        return self.rights is None or any(re.fullmatch(RIGHTS[r], asked) for r in self.rights)


class Visitors:
    def __init__(self, db: Database, token: str, identify: Identify | None = None) -> None:
        """`identify` gives the user of a program that Gofer is mounted in."""
        self._db, self._token, self._identify = db, token, identify
        # Cookies ignore ports, so two Gofers on one machine need different names.
        self.cookie_name = f"gofer_{self._derive('name')[:8]}"
        self._cookie = self._derive("cookie")
        self._wrong: Recent[str, dict[bytes, float]] = Recent(10_000)  # by address
        self._known: Recent[str, bool] = Recent(1000)  # addresses that have had the owner's token

    async def of(self, request: HTTPConnection) -> Visitor | None:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        bearer = bearer.strip() if scheme.lower() == "bearer" else ""
        if self._identify and not bearer.startswith(tokens.PREFIX):
            user = await self._identify(request)
            return Visitor(await self._hosted(user)) if user else None
        given = bearer or request.cookies.get(self.cookie_name, "")
        row = await tokens.find(self._db, given)
        if row and row.rights != [tokens.LINK]:
            rights = None if row.rights == [tokens.SESSION] else tuple(row.rights)
            return Visitor(row.owner, row.id, rights)
        # A cookie can be worked out from a guessed token, so each of ours counts as a guess.
        cookies = [value for name, value in request.cookies.items() if name.startswith("gofer_")]
        guess = bearer or "\n".join(cookies)
        is_right = _same(given, self._token if bearer else self._cookie) and len(cookies) < GUESSES
        return Visitor(OWNER) if guess and self._counted(request, guess, is_right) else None

    async def sign_in(self, request: HTTPConnection, token: str) -> str:
        """The cookie for the owner's token, or for a link."""
        row = await tokens.find(self._db, token)
        if row and row.rights == [tokens.LINK]:
            return await self._db.of(row.owner).write(directory.begin_session, row.id)
        if self._counted(request, token, _same(token, self._token)):
            return self._cookie
        is_link = token.startswith(tokens.PREFIX)
        said = "That link is used or too old." if is_link else "That is not this Gofer's token."
        raise GoferError("unauthorized", said)

    async def sign_out(self, request: HTTPConnection, response: Response) -> None:
        if row := await tokens.find(self._db, request.cookies.get(self.cookie_name, "")):
            await self._db.of(row.owner).write(tokens.revoke, row.id)
        response.delete_cookie(self.cookie_name)

    def _counted(self, request: HTTPConnection, guess: str, is_right: bool) -> bool:
        """Past the limit even a right guess is refused, unless it has come from there before."""
        address, now = request.client.host if request.client else "", time.monotonic()
        digest = hashlib.sha256(guess.encode(errors="replace")).digest()
        if is_right and f"{address} {digest.hex()}" in self._known:
            return True
        wrong = {
            d: at for d, at in self._wrong.get(address, {}).items() if now - at < GUESS_SECONDS
        }
        if len(wrong) >= GUESSES:
            raise GoferError("rate_limited", "Too many failed sign-ins.", fix="Wait five minutes.")
        if is_right:
            self._known[f"{address} {digest.hex()}"] = True
        else:
            self._wrong[address] = wrong | {digest: now}
        return is_right

    async def _hosted(self, user: str) -> str:
        def join(tx: Tx) -> str:
            row = directory.known_as(tx, subject)
            return str((row or directory.add(tx, user[:80], "active", subject=subject)).id)

        store, subject = self._db.of(OWNER), f"host {user}"
        known = await store.read(directory.known_as, subject)
        return known.id if known else await store.write(join)

    def _derive(self, purpose: str) -> str:
        return hmac.new(self._token.encode(), purpose.encode(), hashlib.sha256).hexdigest()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
