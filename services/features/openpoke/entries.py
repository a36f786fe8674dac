"""Copies one of OpenPoke's logs. An entry is imported once, and stays out if it is erased here."""

import asyncio
import hashlib
from collections import Counter
from dataclasses import replace
from datetime import datetime

from gofer.services.base import preferences
from gofer.services.base.logs import log
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.features.openpoke.logs import OpenPokeEntry

PREFIX = "openpoke:"
RENAMED = {"poke_reply": "reply"}
BATCH = 400
# A pause between batches lets a running server, which only polls for the lock, write too.
PAUSE_SECONDS = 0.03
Item = tuple[str, OpenPokeEntry, datetime]


def digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def keys_of(name: str, entries: list[OpenPokeEntry]) -> list[str]:
    """Keys made from the entries' content, since OpenPoke's log can be cleared and restarted."""
    seen: Counter[str] = Counter()
    keys = []
    for entry in entries:
        content = digest(name, entry.tag, entry.stamp, entry.text)
        seen[content] += 1
        keys.append(f"{PREFIX}{content}.{seen[content]}")
    return keys


async def copy(
    store: Store, name: str, agent_id: int | None, items: list[Item], *, dry_run: bool
) -> int:
    """Returns how many of the entries were new."""
    keys, mark = [key for key, _, _ in items], f"{PREFIX}log:{name}"
    count, start_of_log = await store.read(preferences.get, mark, (0, ""))
    done = count if digest(keys[:count]) == start_of_log else 0
    added = 0
    for start in range(done, len(items), BATCH):
        batch = items[start : start + BATCH]
        if dry_run:
            added += len(await store.read(_missing, batch))
        else:
            await asyncio.sleep(PAUSE_SECONDS if start > done else 0)
            added += await store.write(_append, agent_id, batch)
    if not dry_run and done < len(items):
        await store.write(preferences.put, mark, (len(keys), digest(keys)))
    return added


def _missing(tx: Tx, batch: list[Item]) -> list[Item]:
    key = tables.log.c.key
    rows = tx.all(tables.log, key.in_([item[0] for item in batch]), columns=[key])
    known = {row.key for row in rows}
    return [item for item in batch if item[0] not in known]


def _append(tx: Tx, agent_id: int | None, batch: list[Item]) -> int:
    new = _missing(tx, batch)
    for key, entry, time in new:
        tag = RENAMED.get(entry.tag, entry.tag)
        log.append(replace(tx, now=time), agent_id, tag, entry.text, key=key)
    return len(new)
