"""Who may come in: the checks that every request passes before it reaches a route."""

import hashlib
import hmac
import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from server.failures import failure
from server.settings import LOOPBACK
from services import tokens
from services.storage import OWNER, Database

API = "/api/v1"
MCP = "/mcp"
OPEN = (f"{API}/health", f"{API}/session")
MAX_BODY_BYTES = 4_000_000
MAX_UPLOAD_BYTES = 25_000_000
UPLOADS = (f"{API}/files", f"{API}/skills", f"{API}/sources")
COOKIE_SECONDS = 400 * 86400
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; frame-ancestors 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class Visitor:
    """Who a request is from. It is `request.state.visitor`."""

    owner: str
    token_id: str | None = None  # set for a program, whose rights are limited


class Access:
    def __init__(self, db: Database, token: str, bound_host: str, public_url: str | None) -> None:
        self._db = db
        self._token = token
        self._bound_host = bound_host
        self._public = urlsplit((public_url or "").lower())
        # Cookies ignore ports, so two Gofers on one machine need different names.
        self._cookie_name = f"gofer_{self._derive('name')[:8]}"
        self._cookie = self._derive("cookie")

    def is_token(self, text: str) -> bool:
        return _same(text, self._token)

    def sign_in(self, request: HTTPConnection, response: Response) -> None:
        proxied = self._public.scheme == "https" and _host(request) == self._public.hostname
        secure = proxied or request.url.scheme == "https"
        response.set_cookie(
            self._cookie_name, self._cookie, COOKIE_SECONDS, httponly=True, secure=secure
        )

    def sign_out(self, response: Response) -> None:
        response.delete_cookie(self._cookie_name)

    async def refusal(self, request: HTTPConnection) -> Response | None:
        if not self._knows_host(_host(request)):
            message = "Gofer does not answer to this host name. Set GOFER_PUBLIC_URL to it."
            return failure(403, "bad_host", message)
        if not self._knows_origin(request):
            return failure(403, "bad_origin", "Requests from other sites are refused.")
        path = request.scope["path"]
        if path != MCP and (not path.startswith(API) or path in OPEN):
            return None
        visitor = request.state.visitor = await self._identify(request)
        if path == MCP and not (visitor and visitor.token_id):
            # The owner's own token can approve, so no model may hold it.
            message = "An MCP client needs a token of its own. Make one with `gofer tokens add`."
            return failure(401, "unauthorized", message)
        if not visitor:
            return failure(401, "unauthorized", "Sign in with the link that `gofer serve` printed.")
        if path != MCP and visitor.token_id:
            return failure(403, "forbidden", "This token has no right to do that.")
        return None

    def _knows_host(self, host: str) -> bool:
        """An unknown name may be a stranger's, rebound to this machine. A number cannot be."""
        if host in (*LOOPBACK, self._bound_host, self._public.hostname):
            return True
        try:
            return bool(ipaddress.ip_address(host)) and self._bound_host not in LOOPBACK
        except ValueError:
            return False

    def _knows_origin(self, request: HTTPConnection) -> bool:
        origin, host = request.headers.get("origin"), request.headers["host"].lower()
        own = [
            f"http://{host}",
            f"https://{host}",
            f"{self._public.scheme}://{self._public.netloc}",
        ]
        return origin is None or origin.lower() in own

    async def _identify(self, request: HTTPConnection) -> Visitor | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            cookie = request.cookies.get(self._cookie_name, "")
            return Visitor(OWNER) if _same(cookie, self._cookie) else None
        if self.is_token(token.strip()):
            return Visitor(OWNER)
        row = await tokens.find(self._db, token.strip())
        return Visitor(row.owner, row.id) if row else None

    def _derive(self, purpose: str) -> str:
        return hmac.new(self._token.encode(), purpose.encode(), hashlib.sha256).hexdigest()


class Guard:
    """Middleware. It also caps the body and adds the security headers."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        received, is_upload = 0, scope["path"].startswith(UPLOADS)
        cap = MAX_UPLOAD_BYTES if is_upload else MAX_BODY_BYTES

        async def capped() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > cap:
                raise HTTPException(413, f"A request may hold at most {cap:,} bytes.")
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = await self._access.refusal(HTTPConnection(scope)) or self._app
        return await app(scope, capped, with_headers)


def _host(request: HTTPConnection) -> str:
    try:
        return urlsplit(f"//{request.headers.get('host', '')}").hostname or "?"
    except ValueError:
        return "?"


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
