"""Takes a source's secrets out of what it sends back, in the spellings that servers echo."""

import base64
import builtins
import html
import json
from typing import Any
from urllib.parse import quote, quote_plus

MASK = "[secret]"
SHORTEST = 4  # Masking anything shorter would garble ordinary text.


class Scrubber:
    def __init__(self) -> None:
        self._spellings: list[str] = []

    def add(self, *secrets: str) -> None:
        found = {one for secret in secrets if len(secret) >= SHORTEST for one in _spell(secret)}
        self._spellings = sorted({*self._spellings, *found}, key=len, reverse=True)

    def bytes(self, data: builtins.bytes) -> builtins.bytes:
        for spelling in self._spellings:
            # Masking a number would break JSON, so the `json` method does that after parsing.
            if not spelling.isdecimal():
                data = data.replace(spelling.encode(), MASK.encode())
        return data

    def json(self, value: Any) -> Any:
        if not self._spellings:
            return value
        if isinstance(value, dict):
            return {self.json(key): self.json(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.json, value))
        if isinstance(value, str):
            for spelling in self._spellings:
                value = value.replace(spelling, MASK)
        return MASK if type(value) is int and str(value) in self._spellings else value


def _spell(secret: str) -> set[str]:
    escaped = json.dumps(secret)[1:-1]
    coded = [code(secret.encode()) for code in (base64.b64encode, base64.urlsafe_b64encode)]
    return {
        *(secret, escaped, escaped.replace("/", "\\/"), html.escape(secret)),
        *(quote(secret), quote(secret, safe=""), quote_plus(secret)),
        *(one.decode().rstrip("=") for one in coded),
    }
