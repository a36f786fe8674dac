"""Decides which entries of the chat get a notification, and when it may be sent."""

from datetime import UTC, datetime, time, timedelta

from gofer.services.base import preferences
from gofer.services.base.storage import Job, Tx, new_id
from gofer.services.base.storage.tables import LogEntry, approvals, channels, deliveries, log

ATTEMPT_TIMEOUT = timedelta(minutes=10)  # A delivery that has not ended by then starts again.
# How long a page that was in view has to confirm an entry. It may have gone offline since.
CONFIRM_WITHIN = timedelta(seconds=15)


def consider(tx: Tx, entry: LogEntry) -> None:
    """Queues an entry's notifications in its own transaction, so that a crash loses neither."""
    attributes = entry.attributes
    reports_work = entry.tag == "reply" and attributes.get("agents")
    if (
        entry.tag in ("reminder", "mail_alert", "file", "card", "error")
        or reports_work
        or attributes.get("warning")
    ):
        for channel in tx.all(channels):
            due = may_go_at(tx, entry, tx.now)
            tx.insert(
                deliveries, channel_id=channel.id, entry_id=entry.id, status="waiting", due_at=due
            )


def drop_seen(tx: Tx, latest: int) -> None:
    """Cancels the notifications of the entries up to `latest`, which a page in view has shown.

    Reminders are sent all the same.
    """
    for row in tx.all(deliveries, deliveries.c.entry_id <= latest, status="waiting", attempts=0):
        if not tx.first(log, id=row.entry_id, tag="reminder"):
            tx.delete(deliveries, id=row.id)


def is_needless(tx: Tx, entry: LogEntry, channel_id: int) -> bool:
    """True for a card that has been decided, and for a reply that only repeats announced cards."""
    if entry.tag == "card":
        return not tx.first(approvals, entry_id=entry.id, status="waiting")

    def has_announced_card(run_id: int) -> bool:
        entries = [card.entry_id for card in tx.all(approvals, run_id=run_id, status="waiting")]
        announced = deliveries.c.entry_id.in_(entries) & (deliveries.c.status != "failed")
        return tx.first(deliveries, announced, channel_id=channel_id) is not None

    runs = entry.attributes.get("runs") if entry.tag == "reply" else None
    return bool(runs) and all(map(has_announced_card, runs or ()))


def start_due(tx: Tx) -> None:
    """Queues a job for each delivery that is due."""
    for row in tx.update(
        deliveries, {"due_at": tx.now + ATTEMPT_TIMEOUT}, deliveries.c.due_at <= tx.now
    ):
        tx.enqueue(Job("notify", f"{row.id}.{new_id()}", str(row.channel_id), row.id))


def may_go_at(tx: Tx, entry: LogEntry, wanted: datetime) -> datetime:
    return wanted if _is_set_for_now(tx, entry) else after_quiet_hours(tx, wanted)


def after_quiet_hours(tx: Tx, moment: datetime) -> datetime:
    """The end of the quiet hours if `moment` falls within them, or else `moment` itself."""
    if not (hours := preferences.get(tx, "quiet_hours")):
        return moment
    start, end = time.fromisoformat(hours["start"]), time.fromisoformat(hours["end"])
    local = moment.astimezone(preferences.timezone(tx))
    now = local.time()
    if not (start <= now < end if start <= end else now >= start or now < end):
        return moment
    day = local.date() + timedelta(days=now >= end)
    return max(moment, datetime.combine(day, end, local.tzinfo).astimezone(UTC))


def _is_set_for_now(tx: Tx, entry: LogEntry) -> bool:
    """Whether the person set this reminder for the quiet hours. One that is only late must wait."""
    if entry.tag != "reminder" or "mail" in entry.attributes:
        return False
    late = entry.attributes.get("late")
    due = datetime.fromisoformat(late) if late else entry.created_at
    return after_quiet_hours(tx, due) > tx.now or tx.now - due < ATTEMPT_TIMEOUT
