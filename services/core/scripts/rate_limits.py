"""Limits on each person's messages, scripts and runs, so that nobody crowds out the others."""

from datetime import timedelta

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import ACTIVE_RUN, inbox, log, runs, scripts

MAX_ACTIVE_RUNS = 32  # One person gets half of what a process runs at once by default.
MAX_UNANSWERED = 100
MINUTE = timedelta(minutes=1)


def check_message(tx: Tx, per_minute: int) -> None:
    recent = log.c.created_at.between(tx.now - MINUTE, tx.now)
    if tx.count(log, recent, tag="user_message") >= per_minute:
        raise _refusal(f"You can send {per_minute} messages a minute")
    if tx.count(inbox) >= MAX_UNANSWERED:
        raise _refusal(f"{MAX_UNANSWERED} of your messages are still to be answered")


def check_script(tx: Tx, per_minute: int) -> None:
    """Limits the scripts that belong to no run, such as plans and those of programs."""
    recent = scripts.c.created_at.between(tx.now - MINUTE, tx.now)
    if tx.count(scripts, recent, run_id=None) >= per_minute:
        raise _refusal(f"You can start {per_minute} scripts a minute")


def room_for_runs(tx: Tx) -> int:
    return MAX_ACTIVE_RUNS - tx.count(runs, ACTIVE_RUN)


def _refusal(cause: str) -> GoferError:
    return GoferError("rate_limited", f"{cause}, so this one was not taken.", fix="Try again soon.")
