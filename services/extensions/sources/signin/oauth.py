"""Makes OAuth 2 requests. Authlib builds them, and `outbound` sends them."""

import json
import re
from contextlib import suppress
from datetime import timedelta
from typing import Any

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import FetchResult
from gofer.services.base.outbound.redaction import Scrubber
from gofer.services.extensions.sources.link import Link
from gofer.services.extensions.sources.signin.records import OAuthApp, PendingFlow, Tokens

MAX_BYTES = 1_000_000
EARLY_SECONDS = 60
# This code means that the server refused for good, and was not merely down.
REFUSED = "sign_in_refused"


def check_endpoint(url: str, named: list[str]) -> None:
    is_named = outbound.origin(url) in map(outbound.origin, named)
    if outbound.parsed(url).scheme != "https" and not is_named:
        message = f"The sign-in would go unencrypted to {outbound.origin(url)}."
        raise GoferError("bad_sign_in", message, fix="If that is meant, type the address yourself.")


def authorization_url(pending: PendingFlow) -> str:
    from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
    from authlib.oauth2.rfc7636 import create_s256_code_challenge

    app = pending.app
    more = {"code_challenge": create_s256_code_challenge(pending.verifier)}
    more |= {"code_challenge_method": "S256"}
    if outbound.parsed(app.authorization_url).host == "accounts.google.com":
        # Without these, Google gives no refresh token.
        more |= {"access_type": "offline", "prompt": "consent"}
    flow = app.authorization_url, app.client_id, "code", pending.callback, app.scopes, pending.state
    return prepare_grant_uri(*flow, resource=app.resource, **more)


async def grant(link: Link, app: OAuthApp, secret: str, kind: str, **given: str) -> Tokens:
    from authlib.oauth2.auth import ClientAuth
    from authlib.oauth2.rfc6749.parameters import prepare_token_request

    scrubber = Scrubber()
    scrubber.add(secret, *(given.get(name, "") for name in ("code", "refresh_token")))
    # A description does not say how its server wants the client's secret, so both ways are tried.
    usual = ["client_secret_basic", "client_secret_post"] if secret else ["none"]
    for method in [app.auth_method] if app.auth_method else usual:
        client_id = app.client_id if method == "client_secret_basic" else None
        form = prepare_token_request(kind, "", resource=app.resource, client_id=client_id, **given)
        plain = {"Accept": "application/json", "Content-Type": "application/x-www-form-urlencoded"}
        _, headers, form = ClientAuth(app.client_id, secret, method).prepare(
            "POST", "", plain, form
        )
        scrubber.add(headers.get("Authorization", "").removeprefix("Basic "))
        answer = await post(app.token_url, dict(headers), form.encode(), [*link.named, *app.typed])
        said = fields(answer)
        if answer.status < 300 and re.fullmatch("[!-~]+", str(said.get("access_token") or "")):
            return _tokens(link, said, given.get("refresh_token", ""))
        is_refusal = answer.status in (400, 401) or (answer.status == 200 and "error" in said)
        if not is_refusal or said.get("error") == "invalid_grant":
            break
    is_final = is_refusal and said.get("error") not in ("server_error", "temporarily_unavailable")
    cause = link.scrubber.json(scrubber.json(reason(answer)))[:300]
    message = f"{outbound.parsed(app.token_url).host} gave no token: “{cause}”."
    raise GoferError(REFUSED if is_final else "unreachable", message)


async def post(url: str, headers: dict[str, str], body: bytes, named: list[str]) -> FetchResult:
    sent: dict[str, Any] = dict(method="POST", headers=headers, body=body, max_bytes=MAX_BYTES)
    try:
        return await outbound.fetch(url, named=named, follow=False, **sent)
    except GoferError as error:
        # The code `no_answer` would wrongly say that the tool's own call may have run.
        if error.code == "no_answer":
            raise GoferError("unreachable", str(error)) from None
        raise


def fields(answer: FetchResult) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(answer.body), dict):
            return found
    return {}


def reason(answer: FetchResult) -> str:
    said = [fields(answer).get(name) for name in ("error", "error_description")]
    return ", ".join(str(part) for part in said if part) or f"it answered with {answer.status}"


def _tokens(link: Link, said: dict[str, Any], refresh: str) -> Tokens:
    renew_at = None
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        if (life := float(said["expires_in"])) > 0:
            early = min(EARLY_SECONDS, life / 2)
            renew_at = link.caller.store.db.clock() + timedelta(seconds=life - early)
    refresh = str(said.get("refresh_token") or refresh)
    return Tokens(access=str(said["access_token"]), refresh=refresh, renew_at=renew_at)
