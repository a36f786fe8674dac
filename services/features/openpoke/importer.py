"""Runs the whole import. It only stores data, and starts no turn, firing or notification."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from gofer.services.base import preferences
from gofer.services.base.logs import log
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.core.chat import roster
from gofer.services.features.memory import summaries
from gofer.services.features.openpoke import entries, logs, triggers
from gofer.services.features.openpoke.entries import PREFIX, Item
from gofer.services.features.openpoke.folder import OpenPokeFolder, slug
from gofer.services.features.triggers import zones


@dataclass
class OpenPokeReport:
    """Counts what was imported, or in a dry run would be."""

    dry_run: bool
    problems: list[str]
    remarks: list[str]
    conversation: int = 0
    summary: bool = False
    agents: int = 0
    agent_entries: int = 0
    triggers: int = 0
    timezone: str | None = None


async def import_folder(store: Store, path: Path, *, dry_run: bool = False) -> OpenPokeReport:
    folder = OpenPokeFolder.find(path)
    report = OpenPokeReport(dry_run, folder.problems, folder.remarks)
    run = store.read if dry_run else store.write
    stated, now = folder.timezone(), store.db.clock()
    zone = stated or ZoneInfo("UTC")

    def items(name: str, found: list[logs.OpenPokeEntry]) -> list[Item]:
        keys, times = entries.keys_of(name, found), logs.times(found, zone, now)
        return list(zip(keys, found, times, strict=True))

    if stated:
        await run(_import_zone, stated.key, report)

    chat, (summary, last) = items("", folder.conversation()), folder.summary()
    has_own = await store.read(_has_own_conversation)
    report.conversation = await entries.copy(store, "", None, chat, dry_run=dry_run)
    if has_own and report.conversation:
        report.remarks.append("OpenPoke's messages stand after those that Gofer already had.")
    # If Gofer has messages of its own, the summary covers nothing, since it would hide them.
    covered = [key for key, entry, _ in chat if entry.position <= last and not has_own]
    if summary:
        await run(_import_summary, summary, covered[-1] if covered else None, report)

    rows = folder.triggers()
    for name, found in folder.agents([str(row.get("agent_name") or "") for row in rows]).items():
        own = items(slug(name), found)
        agent_id = await run(_import_agent, name, own, own[-1][2] if own else now, report)
        file = slug(name)
        report.agent_entries += await entries.copy(store, file, agent_id, own, dry_run=dry_run)
    for start in range(0, len(rows), triggers.BATCH):
        batch = rows[start : start + triggers.BATCH]
        report.triggers += await run(triggers.copy, folder, batch, zone.key, dry_run=dry_run)

    if not dry_run:
        await store.write(Tx.emit, "hello", stale=True)
    return report


def _import_zone(tx: Tx, name: str, report: OpenPokeReport) -> None:
    mark = f"{PREFIX}timezone"
    if preferences.get(tx, mark) == name:
        return
    if not preferences.get(tx, "timezone_chosen"):
        report.timezone = name
    elif (own := preferences.timezone(tx).key) != name:
        report.remarks.append(f"The time zone stays {own}, as you chose. OpenPoke's is {name}.")
    if not report.dry_run:
        zones.move(tx, name, detected=True)
        preferences.put(tx, mark, name)


def _has_own_conversation(tx: Tx) -> bool:
    key = tables.log.c.key
    return bool(tx.first(tables.log, key.is_(None) | ~key.startswith(PREFIX), agent_id=None))


def _import_summary(tx: Tx, text: str, last_key: str | None, report: OpenPokeReport) -> None:
    mark, version = f"{PREFIX}summary", entries.digest(text[: summaries.MAX_CHARS])
    if (imported := preferences.get(tx, mark)) == version:
        return
    report.summary, old = True, summaries.of(tx, None)
    is_own = bool(old.text) and entries.digest(old.text) != imported
    if is_own:
        report.remarks.append("Gofer keeps its own summary. OpenPoke's can be found by search.")
    if report.dry_run:
        return
    if not is_own:
        last = log.find_by_key(tx, last_key) if last_key else None
        summaries.replace(tx, old, text, last.id if last else old.through)
    key = PREFIX + entries.digest(text)
    if (is_own or len(text) > summaries.MAX_CHARS) and not log.find_by_key(tx, key):
        log.append(tx, None, "earlier_summary", text, key=key)
    preferences.put(tx, mark, version)


def _import_agent(
    tx: Tx, name: str, own: list[Item], used: datetime, report: OpenPokeReport
) -> int | None:
    if known := tx.first(tables.agents, folded_name=roster.fold(name)):
        return int(known.id)
    report.agents += 1
    if report.dry_run:
        return None
    agent = roster.hire(replace(tx, now=min(used, tx.now)), name)
    if job := next((entry.text for _, entry, _ in own if entry.tag == "agent_request"), None):
        roster.describe(tx, agent, job)
    return int(agent.id)
