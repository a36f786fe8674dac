"""`web.fetch`. An address can carry private text out, so a site that nobody named asks once."""

import re
from email.message import Message
from typing import Annotated, Any

from pydantic import Field

from services import outbound
from services.errors import GoferError
from services.outbound.requests import MAX_REDIRECTS
from services.storage import Tx
from services.storage.tables import log
from services.text import documents
from services.toolbox import Caller, Shape, Tool, policies

PAGE_CHARS = 100_000
RECENT_MESSAGES = 200


class Page(Shape):
    url: str
    text: str
    length: int
    """Of the whole text. Use `offset` to read on."""


class Fetch(Tool):
    def __init__(self, private_origins: list[str]) -> None:
        super().__init__("web.fetch", self.fetch, "read", listed=False)
        self._named = private_origins

    async def fetch(
        self, caller: Caller, url: str, offset: Annotated[int, Field(ge=0)] = 0
    ) -> Page:
        """Read a public web page, PDF or text file on the internet, by its URL or link."""
        address = _address(url)
        typed = await caller.store.read(_was_typed, url)
        for _ in range(MAX_REDIRECTS + 1):
            answer = await outbound.fetch(address, named=self._named, follow=False)
            if not 300 < answer.status < 400 or "location" not in answer.headers:
                text = await _text_of(answer)
                return Page(url=address, text=text[offset : offset + PAGE_CHARS], length=len(text))
            address = str(outbound.parsed(answer.headers["location"], outbound.parsed(address)))
            verdict = await caller.store.read(policies.judge, self, {"url": address})
            # Otherwise an open redirect on an allowed site would lead anywhere.
            near = typed or _site(address) == _site(url)
            if verdict.action == "block" or (verdict.action == "ask" and not near):
                fix = "Fetch that address to go on."
                raise GoferError("redirected", f"The page has moved to {address}.", fix=fix)
        raise GoferError("unreachable", f"{_site(url)} redirects too often.")

    def facts(self, arguments: dict[str, Any]) -> dict[str, Any]:
        url = str(arguments.get("url") or "")
        return arguments | {"url": _address(url), "site": _site(url)} if url else arguments

    def asks_once(self, tx: Tx, arguments: dict[str, Any]) -> dict[str, str] | None:
        url = str(arguments.get("url") or "")
        return None if url and _was_typed(tx, url) else {"site": _site(url) if url else "the same"}


def _address(url: str) -> str:
    return url.strip() if "://" in url else f"https://{url.strip()}"


def _site(url: str) -> str:
    host = outbound.origin(_address(url)).partition("://")[2]
    return host.removeprefix("www.").removesuffix(".")


def _was_typed(tx: Tx, url: str) -> bool:
    """Whether this whole address, and not just its beginning, stands in a recent message."""
    bare = re.escape(re.sub(r"^https?://(www\.)?", "", url.strip()).removesuffix("/"))
    whole = re.compile(rf"(?<![^\s(<\[\"'“])(https?://)?(www\.)?{bare}/?[.,;:!?)>\]\"'”]*(?!\S)")
    said = tx.all(
        log, agent_id=None, tag="user_message", order=log.c.id.desc(), limit=RECENT_MESSAGES
    )
    return any(whole.search(entry.text) for entry in said)


async def _text_of(answer: outbound.Fetched) -> str:
    host = outbound.parsed(answer.url).host
    if answer.status >= 300:
        raise GoferError(f"http_{answer.status}", f"{host} answered with {answer.status}.")
    head = Message()
    head["Content-Type"] = answer.headers.get("content-type", "text/html")
    declared = re.search(rb"<meta[^>]+charset=[\"']?([\w-]+)", answer.body[:2000], re.I)
    charset = head.get_content_charset() or (declared[1].decode() if declared else None)
    kind = head.get_content_type().replace("application/xhtml+xml", "text/html")
    return await documents.text_of(f"The page at {host}", kind, answer.body, charset)
