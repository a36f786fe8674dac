"""Carries news between processes over Postgres's LISTEN and NOTIFY.

It only makes things quicker, since pages and queues also poll every second or two.
"""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

import psycopg
import sqlalchemy as sa

from gofer.services.base.storage.postgres import CHANNEL, Postgres

logger = logging.getLogger(__name__)
TICK_SECONDS = 0.04
# This counts characters. A notification holds 8,000 bytes, and an escaped character takes up to 12.
PIECE = 600
News = dict[str, Any]


class Relay:
    def __init__(self, backend: Postgres, hear: Callable[[News], None]) -> None:
        self._backend, self._hear = backend, hear
        self._outgoing: SimpleQueue[News] = SimpleQueue()
        # For each owner, this is the part of the reply that other processes already have.
        self._sent: dict[str, str] = {}
        self._stop = threading.Event()

    def tell(self, news: News) -> None:
        self._outgoing.put(news)

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._run, name="relay", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            thread.join(2)

    def _run(self) -> None:
        while not self._stop.is_set():
            try:
                self._listen()
            except (psycopg.Error, sa.exc.SQLAlchemyError) as error:
                logger.warning("Waiting for the database: %s", type(error).__name__)
                while not self._outgoing.empty():
                    self._outgoing.get()
                self._stop.wait(1)

    def _listen(self) -> None:
        pooled = self._backend.engine.raw_connection()
        connection: Any = pooled.driver_connection
        pooled.detach()
        with connection:
            connection.autocommit = True
            connection.execute(f"LISTEN {CHANNEL}")
            while not self._stop.is_set():
                for notice in connection.notifies(timeout=TICK_SECONDS):
                    if (news := json.loads(notice.payload))["from"] != self._backend.speaker:
                        self._hear(news)
                for news in self._due():
                    text = json.dumps({"from": self._backend.speaker, **news})
                    connection.execute("SELECT pg_notify(%s, %s)", [CHANNEL, text])

    def _due(self) -> Iterator[News]:
        """Yields the news to send. Of a reply being written, only the new part is sent."""
        typing: dict[str, str | None] = {}
        while not self._outgoing.empty():
            if "typing" in (news := self._outgoing.get()):
                typing[news["typing"]] = news["text"]
            else:
                yield news
        for owner, text in typing.items():
            before = self._sent.pop(owner, "")
            if text is None:
                yield {"typing": owner, "offset": 0, "text": None}
                continue
            self._sent[owner], kept = text, len(before) * text.startswith(before)
            for offset in range(kept, max(len(text), 1), PIECE):
                yield {"typing": owner, "offset": offset, "text": text[offset : offset + PIECE]}
