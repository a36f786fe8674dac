"""An OAuth server made of the MCP SDK's handlers, which check PKCE, clients and redirects."""

import asyncio
import secrets
import time

from mcp.server.auth.provider import (
    AuthorizationCode,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.routes import create_auth_routes
from mcp.server.auth.settings import ClientRegistrationOptions
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from pydantic import AnyHttpUrl, ConfigDict, TypeAdapter
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse

CLIENT_SECRET = "client-secret-5f1c0de"
_URL = TypeAdapter(AnyHttpUrl, config=ConfigDict(url_preserve_empty_path=True))


class FakeOAuth:
    """Everyone consents at once. A refresh token works once."""

    def __init__(self):
        self.clients, self.codes, self.refresh_tokens = {}, {}, {}
        self.valid = set()
        self.grants = []
        self.resources = []
        self.is_down = False
        self.rotated = asyncio.Event()

    def add_client(self, callback, method="client_secret_basic"):
        self.clients["app"] = OAuthClientInformationFull(
            client_id="app",
            client_secret=CLIENT_SECRET,
            redirect_uris=[callback],
            token_endpoint_auth_method=method,
            scope="notes",
        )

    async def __call__(self, scope, receive, send):
        if self.is_down:
            app = JSONResponse({"error": "temporarily_unavailable"}, 503)
        elif scope["path"] == "/machine-token":  # The SDK has no client credentials grant.
            app = await self._machine_token(Request(scope, receive))
        else:
            options = ClientRegistrationOptions(enabled=True)
            routes = create_auth_routes(self, _URL.validate_python(self.url), None, options)
            app = Starlette(routes=routes)
        await app(scope, receive, send)

    async def _machine_token(self, request):
        form = await request.form()
        if form.get("client_secret") != CLIENT_SECRET:
            echo = f"not {form.get('client_secret')}"
            return JSONResponse({"error": "invalid_client", "error_description": echo}, 401)
        token = self._issue(form["grant_type"], form["client_id"])
        return JSONResponse(token.model_dump(exclude={"refresh_token"}))

    def _issue(self, grant, client_id):
        self.grants.append(grant)
        access, refresh = f"at-{secrets.token_hex()}", f"rt-{secrets.token_hex()}"
        self.valid = {access}
        self.refresh_tokens[refresh] = RefreshToken(token=refresh, client_id=client_id, scopes=[])
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code = secrets.token_hex()
        self.resources.append(params.resource)
        asked = params.model_dump() | {"scopes": params.scopes or []}
        self.codes[code] = AuthorizationCode(
            code=code, client_id=client.client_id, expires_at=time.time() + 60, **asked
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def exchange_authorization_code(self, client, code):
        return self._issue("authorization_code", client.client_id)

    async def load_refresh_token(self, client, token):
        return self.refresh_tokens.pop(token, None)

    async def exchange_refresh_token(self, client, token, scopes):
        self.rotated.set()
        await asyncio.sleep(0.2)  # This is long enough for others to want a refresh too.
        return self._issue("refresh_token", client.client_id)
