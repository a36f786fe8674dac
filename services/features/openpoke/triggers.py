"""Imports OpenPoke's triggers as tasks. One that was changed or deleted here is left that way."""

from typing import Any

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx, new_id, tables
from gofer.services.core.chat import roster
from gofer.services.features.openpoke.entries import PREFIX, digest
from gofer.services.features.openpoke.folder import TRIGGERS, OpenPokeFolder
from gofer.services.features.triggers.recurrence import Schedule

BATCH = 50
OpenPokeTrigger = dict[str, Any]
_CONTENT = ("payload", "start_time", "recurrence_rule", "timezone", "status")


def copy(
    tx: Tx, folder: OpenPokeFolder, rows: list[OpenPokeTrigger], zone: str, *, dry_run: bool
) -> int:
    """Returns how many were new or had changed. `zone` is used for a row that names none."""
    count = 0
    for source in rows:
        uid = PREFIX + digest(source.get("id"), source.get("created_at"))
        revision = digest(*map(source.get, _CONTENT))
        imported, row = preferences.get(tx, uid), tx.first(tables.triggers, uid=uid)
        if imported == revision:
            continue
        name = f"Trigger {source.get('id')} (“{' '.join(str(source.get('payload')).split())[:60]}”)"
        if imported and not (row and row.revision == imported):
            folder.remarks.append(f"{name} changed both there and here; Gofer's version stands.")
            continue
        try:
            values, remark = _values(tx, source, zone)
        except GoferError as error:
            folder.problems.append(f"{TRIGGERS}: {name}: {error}")
            continue
        folder.remarks += [f"{name} {remark}, so it is paused."] if remark else []
        count += 1
        if dry_run:
            continue
        agent = tx.first(tables.agents, folded_name=roster.fold(str(source.get("agent_name"))))
        values |= {"agent_id": agent and agent.id, "revision": revision}
        if row:
            tx.update(tables.triggers, values, id=row.id)
        else:
            tx.insert(tables.triggers, id=new_id(), kind="task", uid=uid, **values)
        preferences.put(tx, uid, revision)
    return count


def _values(tx: Tx, source: OpenPokeTrigger, zone: str) -> tuple[dict[str, Any], str]:
    payload, start, rule, own_zone, status = (str(source.get(n) or "").strip() for n in _CONTENT)
    if not payload:
        raise GoferError("invalid_arguments", "It has no instruction.")
    if status not in ("active", "paused", "completed"):
        raise GoferError("invalid_arguments", f"Its status, {status!r}, is unknown.")
    due = str(source.get("next_trigger") or "")
    schedule = Schedule.parse(start or due if rule else due or start, rule, own_zone or zone)
    upcoming, remark = next(schedule.after(tx.now), None), ""
    if status == "active" and not due and source.get("last_error"):
        remark = "had failed and stopped"
    elif status == "active" and due and not upcoming:
        remark = "is overdue"
    elif status == "active" and not upcoming:
        status = "completed"
    status = "paused" if remark else status
    return {
        "payload": payload,
        "start": schedule.start,
        "rule": schedule.rule,
        "timezone": schedule.timezone,
        "pinned": schedule.timezone != preferences.timezone(tx).key,
        "status": status,
        "next_trigger": upcoming if status == "active" else None,
        "advanced_at": tx.now,
    }, remark
