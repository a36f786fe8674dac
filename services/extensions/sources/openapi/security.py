"""Finds the ways of signing in that a description declares, or implies by its parameters."""

import re
from contextlib import suppress
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.extensions.sources.documents import mapping, prose
from gofer.services.extensions.sources.kind import Scheme
from gofer.services.extensions.sources.openapi import swagger
from gofer.services.extensions.sources.openapi.references import References
from gofer.services.extensions.sources.openapi.servers import Servers

_PLACES = ("header", "query", "cookie")
_KEY = re.compile(r"(x[-_])?api[-_]?key")
_TOKEN = re.compile(r"(x[-_])?((access|auth|api)[-_]?)?token")
_SAID = re.compile(r"\b(auth\w*|bearer|your (api|access)) (token|key)|requires scope", re.I)


class SecuritySchemes:
    def __init__(self, document: dict[str, Any], references: References, servers: Servers) -> None:
        self.schemes: list[Scheme] = []
        self._servers = servers
        with suppress(GoferError):
            components = references.follow(document.get("components"))
            for stated in references.follow(components.get("securitySchemes")).values():
                self._declare(references.follow(stated))
        for stated in mapping(document.get("securityDefinitions")).values():
            self._declare(swagger.scheme(mapping(stated)))
        self._keys = {(s["place"], s["name"].lower()) for s in self.schemes if s["type"] == "key"}
        self._is_silent = not self.schemes

    def claims(self, parameter: dict[str, Any]) -> bool:
        """Says whether a parameter is the credential, which Gofer adds and no script may hold."""
        place, name = parameter["in"], prose(parameter["name"])
        lower, is_header = name.lower(), place == "header"
        if (place, lower) in self._keys:
            return True
        if is_header and lower == "authorization":
            if self._is_silent:
                self._offer({"type": "bearer"})
                self._offer({"type": "key", "place": "header", "name": name})
            return True
        is_said = place != "path" and bool(_SAID.search(prose(parameter.get("description"))))
        is_key = _KEY.fullmatch(lower) and (is_said or (self._is_silent and place in _PLACES))
        is_token = _TOKEN.fullmatch(lower) and (is_said or (self._is_silent and is_header))
        if is_token and not self._is_silent:
            self._offer({"type": "bearer"})
        if is_key or is_token:
            self._offer(
                {"type": "key", "place": place if place in _PLACES else "query", "name": name}
            )
        return bool(is_key or is_token)

    def _declare(self, stated: dict[str, Any]) -> None:
        kind, name = prose(stated.get("type")).lower(), prose(stated.get("name"))
        how = prose(stated.get("scheme")).lower()
        if kind == "apikey" and name and stated.get("in") in _PLACES:
            self._offer({"type": "key", "place": stated["in"], "name": name})
        elif kind == "http" and how == "basic":
            self._offer({"type": "basic"})
        elif kind == "openidconnect" or (kind == "http" and how == "bearer"):
            self._offer({"type": "bearer"})
        elif kind == "oauth2":
            for flow, details in mapping(stated.get("flows")).items():
                self._offer(self._flow(flow, mapping(details)))

    def _flow(self, flow: str, details: dict[str, Any]) -> Scheme:
        token = self._servers.absolute(details.get("tokenUrl"))
        page = self._servers.absolute(details.get("authorizationUrl"))
        scopes = list(mapping(details.get("scopes")))
        if flow == "authorizationCode" and token and page:
            return Scheme(type="oauth", authorization_url=page, token_url=token, scopes=scopes)
        if flow == "clientCredentials" and token:
            return Scheme(type="client", token_url=token, scopes=scopes)
        # For any other flow, the person gets a token elsewhere and enters it.
        return Scheme(type="bearer")

    def _offer(self, scheme: Scheme) -> None:
        if scheme not in self.schemes:
            self.schemes.append(scheme)
