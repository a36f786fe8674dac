"""Imports an .ics file as reminders.

A file comes from outside, so it never creates a task or a script, or changes the text of one.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import islice

from gofer.services.base import preferences
from gofer.services.base.documents import worker
from gofer.services.base.storage import Store, Tx
from gofer.services.base.storage.tables import Trigger, triggers
from gofer.services.features.calendar.ics import SECONDS, plan, series, writer
from gofer.services.features.calendar.ics.items import IcsItem
from gofer.services.features.calendar.ics.reminders import OWN_UID_SUFFIX, Reminder
from gofer.services.features.calendar.import_summary import ImportSummary
from gofer.services.features.triggers import records
from gofer.services.features.triggers.recurrence import Schedule

BATCH = 100  # Events for each transaction, so that the chat and due reminders are not held up.
OUTCOMES = ("created", "updated", "unchanged", "removed", "past", "cancelled", "undated")


@dataclass
class IcsImportReport:
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(OUTCOMES, 0))
    problems: list[str] = field(default_factory=list)  # The events that were not imported.
    remarks: list[str] = field(default_factory=list)

    def as_json(self) -> ImportSummary:
        words = {"cancelled": "cancelled or done", "undated": "without a date"}
        counts = self.counts | {"not readable": len(self.problems)}
        said = ", ".join(f"{n:,} {words.get(name, name)}" for name, n in counts.items() if n)
        summary = f"{said or 'The file has no events or to-dos'}."
        return {
            "created": self.counts["created"],
            "updated": self.counts["updated"],
            "unchanged": self.counts["unchanged"],
            "removed": self.counts["removed"],
            "past": self.counts["past"],
            "cancelled": self.counts["cancelled"],
            "undated": self.counts["undated"],
            "problems": self.problems,
            "remarks": self.remarks,
            "summary": summary,
        }


async def import_file(store: Store, data: bytes, name: str) -> IcsImportReport:
    report, own = IcsImportReport(), await store.read(preferences.timezone)
    planned, report.problems = await worker.run(
        name, plan.of_file, data, name, own, store.db.clock(), seconds=SECONDS
    )
    for start in range(0, len(planned), BATCH):
        await store.write(_store, planned[start : start + BATCH], report)
    return report


def _store(tx: Tx, planned: plan.Plan, report: IcsImportReport) -> None:
    for item, wanted in planned:
        rows = {r.imported["part"]: r for r in tx.all(triggers, uid=item.uid) if r.imported}
        if item.uid.endswith(OWN_UID_SUFFIX) and (
            own := tx.first(triggers, id=item.uid.removesuffix(OWN_UID_SUFFIX))
        ):
            rows["#0"] = own
        outcomes = [
            _save_reminder(tx, item, each, rows.pop(each.part, None), report) for each in wanted
        ]
        for part, row in rows.items():
            if item.replaced and part.partition("#")[0] not in item.replaced:
                outcomes += _exclude_occurrences(tx, item, row)
            elif row.status != "completed":
                records.remove(tx, row, _note_verb(item, row, "deleted"))
                outcomes.append("removed")
        for outcome in (
            [each for each in outcomes if each != "past"] or outcomes[:1] or [item.left_out]
        ):
            report.counts[outcome] += 1


def _save_reminder(
    tx: Tx, item: IcsItem, wanted: Reminder, row: Trigger | None, report: IcsImportReport
) -> str:
    schedule = wanted.schedule
    is_own = bool(row and row.uid != item.uid)
    text = row.payload if row and row.kind != "reminder" else wanted.text
    if row and is_own and _is_same(tx, row, schedule, text):
        return "unchanged"
    if row and not is_own and row.imported and row.imported["version"] == wanted.version:
        return "unchanged"
    has_fired = row and row.status == "completed"
    if not schedule or not next(schedule.after(tx.now), None) or (has_fired and wanted.stands_in):
        if not row or has_fired:
            return "past"
        records.remove(tx, row, _note_verb(item, row, "deleted"))
        return "removed"
    paused = row.status == "paused" if row else wanted.paused
    values: dict[str, object] = {
        "payload": text,
        "pinned": wanted.pinned,
        "status": "paused" if paused else "active",
    }
    if not is_own:
        imported = {"part": wanted.part, "version": wanted.version, "lead": wanted.lead}
        values |= {"kind": "reminder", "uid": item.uid, "imported": imported}
        report.remarks += [f"“{item.title[:80]}”: {wanted.remark}"] if wanted.remark else []
    records.save(tx, row, values, schedule, _note_verb(item, row, "changed") if row else None)
    return "updated" if row else "created"


def _is_same(tx: Tx, row: Trigger, schedule: Schedule | None, text: str) -> bool:
    """Whether the file has an exported trigger as it is now, or before a snooze or a skip."""

    def coming(each: Schedule | None) -> list[datetime]:
        return list(islice(each.after(tx.now), 400)) if each else []

    if not (stored := records.schedule_of(row)) or not schedule:
        return True
    lines = writer.lines_of(row, tx.now)
    known = [coming(stored), coming(series.schedule_of(lines) if lines else None)]
    return text.split() == row.payload.split() and coming(schedule) in known


def _exclude_occurrences(tx: Tx, item: IcsItem, row: Trigger) -> list[str]:
    """Takes the occurrences that the file moves or cancels out of a series imported earlier."""
    lead = row.imported["lead"] if row.imported else 0
    if lead is None or row.status == "completed" or not (stored := records.schedule_of(row)):
        return []
    lines = series.lines_of(stored)
    gone = []
    for start in item.replaced.values():
        for on_wall in (False, True):
            time = series.moved(start, timedelta(seconds=lead), lines.tz, on_wall)
            if time > tx.now and time == next(stored.after(time - series.SECOND), None):
                gone.append(series.wall(time, lines.tz))
                break
    if not gone:
        return []
    schedule = series.schedule_of(replace(lines, excluded=(*lines.excluded, *gone)))
    if not schedule or not next(schedule.after(tx.now), None):
        records.remove(tx, row, _note_verb(item, row, "deleted"))
        return ["removed"]
    records.save(tx, row, {"status": row.status}, schedule, _note_verb(item, row, "changed"))
    return ["updated"]


def _note_verb(item: IcsItem, row: Trigger, verb: str) -> str | None:
    """A change is noted in the chat, with Undo, only if the trigger was not itself imported."""
    return None if row.uid == item.uid else f"{verb} by an import"
