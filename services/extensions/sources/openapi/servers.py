"""Chooses the server to which an operation's calls go."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.extensions.sources.documents import mapping, prose, sequence
from gofer.services.extensions.sources.link import is_url


class Servers:
    def __init__(self, stated: list[Any], location: str, override: str | None) -> None:
        self._base = location if is_url(location) else ""
        self._override = override
        self.default = override or self._choose(stated or [{"url": "/"}])
        self._base = self._base or self.default or ""

    def of(self, *levels: dict[str, Any]) -> str:
        """Returns the server for an operation, given it and then its path. The operation's wins."""
        own = (self._choose(sequence(level.get("servers"))) for level in levels)
        if server := self._override or next(filter(None, own), self.default):
            return server
        raise needs_base_url()

    def absolute(self, address: Any) -> str:
        """Returns an absolute web address, or an empty string if none can be made."""
        with suppress(GoferError, ValueError):
            url = urljoin(self._base, prose(address))
            if prose(address) and "{" not in url and outbound.parsed(url):
                return url
        return ""

    def _choose(self, stated: list[Any]) -> str | None:
        usable = [url for server in stated if (url := self.absolute(_filled(server)))]
        # The server that served the description is preferred, since a description from a test
        # server is meant for that server and not for production.
        home = self._base and outbound.origin(self._base)
        return min(usable, key=lambda url: outbound.origin(url) != home, default=None)


def needs_base_url() -> GoferError:
    return GoferError(
        "bad_description",
        "The description names no full server address, so a base URL is needed.",
        fix="Give one with --base-url, such as https://api.example.com/v1.",
    )


def _filled(server: Any) -> str:
    def value(found: re.Match[str]) -> str:
        variable = mapping(mapping(mapping(server).get("variables")).get(found[1]))
        choices = [variable.get("default"), *sequence(variable.get("enum")), found[0]]
        return next(prose(choice) for choice in choices if choice is not None)

    url = server if isinstance(server, str) else prose(mapping(server).get("url"))
    return re.sub(r"\{([^{}]*)\}", value, url) or "/"
