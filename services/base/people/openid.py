"""Signs people in through OpenID Connect's code flow with PKCE, and decides who may join."""

import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote_plus, urlencode

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.base.people import audit, directory
from gofer.services.base.storage import ORGANIZATION, Tx, tables
from gofer.services.base.text import jsontext

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "EdDSA", "Ed25519"]
LEEWAY = 120


@dataclass(frozen=True)
class OpenId:
    issuer: str
    client_id: str
    client_secret: str | None
    # Addresses at these domains may join uninvited. With *, anyone whom the provider knows may.
    domains: list[str]

    async def begin(self, callback: str) -> tuple[str, dict[str, str]]:
        """Returns the address to open, and the flow's secrets for the browser to keep."""
        from authlib.oauth2.rfc7636 import create_s256_code_challenge

        flow = {name: secrets.token_urlsafe(48) for name in ("state", "nonce", "verifier")}
        query = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": callback,
            "scope": "openid email profile",
            "state": flow["state"],
            "nonce": flow["nonce"],
            "code_challenge": create_s256_code_challenge(flow["verifier"]),
            "code_challenge_method": "S256",
        }
        endpoint = outbound.parsed((await self._configuration())["authorization_endpoint"])
        return str(endpoint.copy_merge_params(query)), flow | {"callback": callback}

    async def claims(self, flow: dict[str, str], code: str) -> dict[str, Any]:
        from joserfc import jwt
        from joserfc.errors import JoseError
        from joserfc.jwk import KeySet

        server = await self._configuration()
        tokens = await self._exchange(server, flow, code)
        keys: Any = await self._ask(server["jwks_uri"])
        expected: dict[str, Any] = {
            "iss": server["issuer"],
            "aud": self.client_id,
            "nonce": flow["nonce"],
        }
        rules: dict[str, Any] = {
            name: {"essential": True, "value": v} for name, v in expected.items()
        }
        rules |= {"exp": {"essential": True}, "sub": {"essential": True}}
        try:
            claims = jwt.decode(tokens["id_token"], KeySet.import_key_set(keys), ALGORITHMS).claims
            jwt.JWTClaimsRegistry(leeway=LEEWAY, **rules).validate(claims)
        except (JoseError, KeyError, ValueError) as error:
            raise _failed(f"its ID token is not valid ({type(error).__name__})") from None
        if "email" not in claims and server.get("userinfo_endpoint"):
            signed = {"Authorization": f"Bearer {tokens.get('access_token')}"}
            more = await self._ask(server["userinfo_endpoint"], headers=signed)
            claims = more | claims if more.get("sub") == claims["sub"] else claims
        return dict(claims)

    def person_for(self, tx: Tx, claims: dict[str, Any]) -> str:
        """Returns the id of the person who has signed in, and adds them if they may join.

        An email address counts only if the provider has verified it, and only at the first sign-in.
        """
        subject = f"{self.issuer} {claims['sub']}"
        if known := directory.known_as(tx, subject):
            return known.id
        is_verified = claims.get("email_verified") in (True, "true")
        email = str(claims.get("email", "")).lower() if is_verified else ""
        for row in directory.everyone(tx):
            if email and row.email == email and not row.subject and row.status != "leaving":
                tx.of(ORGANIZATION).update(tables.people, {"subject": subject}, id=row.id)
                return row.id
        if "*" not in self.domains and not (email and email.rpartition("@")[2] in self.domains):
            who = email or "An account with no verified address"
            raise GoferError("forbidden", f"{who} has not been invited.", fix="Ask an admin.")
        name = str(claims.get("name") or email or "Member")[:80]
        row = directory.add(tx, name, "active", subject=subject, email=email or None)
        audit.record(tx.of(row.id), "Joined through OpenID Connect.")
        return row.id

    async def _configuration(self) -> dict[str, Any]:
        found = await self._ask(f"{self.issuer}/.well-known/openid-configuration")
        if str(found.get("issuer")).rstrip("/") != self.issuer:
            raise _failed(f"it calls itself {str(found.get('issuer'))[:200]}")
        if missing := {"authorization_endpoint", "token_endpoint", "jwks_uri"} - found.keys():
            raise _failed(f"it names no {min(missing)}")
        return found

    async def _exchange(self, server: dict[str, Any], flow: dict[str, str], code: str) -> Any:
        form = dict(grant_type="authorization_code", code=code, client_id=self.client_id)
        form |= dict(redirect_uri=flow["callback"], code_verifier=flow["verifier"])
        url = outbound.parsed(server["token_endpoint"])
        methods = server.get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
        if self.client_secret and "client_secret_basic" in methods:
            user, password = quote_plus(self.client_id), quote_plus(self.client_secret)
            url = url.copy_with(
                username=user.replace("%", "%25"), password=password.replace("%", "%25")
            )
        elif self.client_secret:
            form["client_secret"] = self.client_secret
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return await self._ask(
            str(url), method="POST", headers=headers, body=urlencode(form).encode()
        )

    async def _ask(self, url: str, **request: Any) -> dict[str, Any]:
        answer = await outbound.fetch(url, named=[self.issuer], max_bytes=1_000_000, **request)
        try:
            said = dict(jsontext.loads(answer.body))
        except (ValueError, TypeError):
            raise _failed(f"it answered with {answer.status}, and not in JSON") from None
        if answer.status != 200:
            raise _failed(f"it said {str(said.get('error'))[:100]}")
        return said


def _failed(cause: str) -> GoferError:
    return GoferError("sign_in_failed", f"The sign-in provider cannot be used: {cause}.")
