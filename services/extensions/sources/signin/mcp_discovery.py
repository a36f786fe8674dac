"""Finds out how an MCP server signs people in, and registers Gofer with it."""

import json
from contextlib import suppress
from typing import Any, TypeVar

import httpx2
from mcp.client.auth import utils
from mcp.shared.auth import OAuthClientMetadata, OAuthMetadata, ProtectedResourceMetadata
from mcp.shared.auth_utils import check_resource_allowed, resource_url_from_server_url
from pydantic import AnyUrl, BaseModel, ValidationError

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.extensions.sources.link import Link
from gofer.services.extensions.sources.signin import oauth
from gofer.services.extensions.sources.signin.records import OAuthApp

M = TypeVar("M", bound=BaseModel)
GRANTS = ["authorization_code", "refresh_token"]
AUTH_METHODS = ("none", "client_secret_basic", "client_secret_post")
JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
BY_HAND = "Make an OAuth app with the service and enter its details, or use a token."


async def discover(link: Link, app: OAuthApp) -> OAuthMetadata:
    """Reads the server's OAuth metadata, and fills in the parts of `app` that were left blank."""
    url = link.source.location
    challenge = await _challenge(link)
    hinted = utils.extract_resource_metadata_from_www_auth(challenge)
    places = utils.build_protected_resource_metadata_discovery_urls(hinted, url)
    resource = await _first(link, places, ProtectedResourceMetadata)
    issuer = None
    if resource:
        app.resource, issuer = str(resource.resource), str(resource.authorization_servers[0])
        # Without this check, one server could collect tokens that are valid for another.
        if not check_resource_allowed(resource_url_from_server_url(url), app.resource):
            raise GoferError("bad_sign_in", "The server asks for a sign-in to another address.")
    places = utils.build_oauth_authorization_server_metadata_discovery_urls(issuer, url)
    if not (server := await _first(link, places, OAuthMetadata)):
        raise GoferError("bad_sign_in", "The server does not say how to sign in.", fix=BY_HAND)
    if not utils.issuers_match(str(server.issuer), issuer or outbound.origin(url)):
        raise GoferError("bad_sign_in", "The sign-in server claims to be another one.")
    app.issuer = str(server.issuer)
    app.names_issuer = bool(server.authorization_response_iss_parameter_supported)
    app.authorization_url = app.authorization_url or str(server.authorization_endpoint)
    app.token_url = str(server.token_endpoint)
    asked = utils.extract_scope_from_www_auth(challenge)
    scope = utils.get_client_metadata_scopes(asked, resource, server, GRANTS)
    app.scopes = app.scopes or (scope or "").split()
    return server


async def register(link: Link, app: OAuthApp, server: OAuthMetadata, callback: str) -> str:
    """Registers Gofer as an OAuth client. Returns the client's secret, which may be empty."""
    if not server.registration_endpoint:
        raise GoferError("bad_sign_in", "The server does not let apps register.", fix=BY_HAND)
    oauth.check_endpoint(url := str(server.registration_endpoint), link.named)
    supported = server.token_endpoint_auth_methods_supported or ["client_secret_basic"]
    method: Any = next((one for one in AUTH_METHODS if one in supported), "none")
    client = OAuthClientMetadata(
        client_name="Gofer",
        redirect_uris=[AnyUrl(callback)],
        grant_types=[*GRANTS],
        scope=" ".join(app.scopes) or None,
        token_endpoint_auth_method=method,
        application_type="web" if callback.startswith("https:") else "native",
    )
    body = client.model_dump_json(exclude_none=True).encode()
    answer = await oauth.post(url, JSON, body, link.named)
    said = oauth.fields(answer)
    if answer.status >= 300 or not said.get("client_id"):
        message = f"The server did not register Gofer: {oauth.reason(answer)[:300]}."
        raise GoferError("bad_sign_in", message, fix=BY_HAND)
    granted = said.get("token_endpoint_auth_method")
    app.auth_method = granted if granted in AUTH_METHODS else None
    app.client_id, app.registered_for = str(said["client_id"]), callback
    return str(said.get("client_secret") or "")


async def _challenge(link: Link) -> httpx2.Response:
    ping = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "ping"}).encode()
    answer = await oauth.post(link.source.location, JSON, ping, link.named)
    challenge = answer.headers.get("www-authenticate", "").encode()
    return httpx2.Response(answer.status, headers={b"www-authenticate": challenge})


async def _first(link: Link, urls: list[str], model: type[M]) -> M | None:
    for url in urls:
        answer = await outbound.fetch(url, named=link.named, max_bytes=oauth.MAX_BYTES)
        with suppress(ValidationError):
            if answer.status == 200:
                return model.model_validate_json(answer.body)
    return None
