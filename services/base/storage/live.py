"""Tells open pages that new events are stored, and shows them the reply being written."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class PageWatcher:
    """One open page's subscription to its owner's updates."""

    def __init__(self, owner: str) -> None:
        self.owner = owner
        self.has_events = True
        self._woken = asyncio.Event()
        self._loop = asyncio.get_running_loop()

    def wake(self) -> None:
        self._loop.call_soon_threadsafe(self._woken.set)

    async def wait(self, seconds: float) -> None:
        try:
            # On Python 3.11, `wait_for` would lose a cancellation that comes with a wake-up.
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        except TimeoutError:
            # Another process, such as `gofer run`, may have stored events without waking anyone.
            self.has_events = True
        self._woken.clear()


class LiveUpdates:
    def __init__(self) -> None:
        self.typing: dict[str, str] = {}
        # For each owner, this is the time until which a page counts as being in view.
        self.looking_until: dict[str, float] = {}
        self.closed = False
        self.tell_others: Callable[[dict[str, Any]], None] = lambda news: None
        self._watchers: set[PageWatcher] = set()

    @contextmanager
    def watch(self, owner: str) -> Iterator[PageWatcher]:
        watcher = PageWatcher(owner)
        self._watchers.add(watcher)
        try:
            yield watcher
        finally:
            self._watchers.discard(watcher)

    def announce(self, owner: str) -> None:
        """Wakes the owner's pages to read new events. Any thread may call it."""
        for watcher in self._of(owner):
            watcher.has_events = True
            watcher.wake()

    def show_typing(self, owner: str, text: str | None) -> None:
        """Shows the whole reply so far. `text` is None when no reply is being written."""
        self._type(owner, text)
        self.tell_others({"typing": owner, "text": text})

    def note_looking(self, owner: str, seconds: float) -> None:
        self.hear(news := {"looking": owner, "seconds": seconds})
        self.tell_others(news)

    def hear(self, news: dict[str, Any]) -> None:
        """Applies an update from another process. Any thread may call it."""
        for owner in news.get("told", ()):
            self.announce(owner)
        if "looking" in news:
            self.looking_until[news["looking"]] = time.monotonic() + news["seconds"]
        if owner := news.get("typing"):
            kept = (self.typing.get(owner) or "")[: news["offset"]]
            whole = news["text"] is not None and len(kept) == news["offset"]
            self._type(owner, kept + news["text"] if whole else None)

    def close(self) -> None:
        """Ends the pages' streams, since a stopping server would otherwise wait for them."""
        self.closed = True
        for watcher in self._watchers:
            watcher.wake()

    def _type(self, owner: str, text: str | None) -> None:
        if text is None:
            self.typing.pop(owner, None)
        else:
            self.typing[owner] = text
        for watcher in self._of(owner):
            watcher.wake()

    def _of(self, owner: str) -> list[PageWatcher]:
        return [watcher for watcher in list(self._watchers) if watcher.owner == owner]
