"""Limits on one person, so that their flood leaves room for the others."""

from datetime import timedelta

import sqlalchemy as sa

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import ACTIVE_RUN, inbox, log, runs, scripts

MAX_ACTIVE_RUNS = 32  # half of what a process runs at once by default
MAX_UNANSWERED = 100
MINUTE = timedelta(minutes=1)
_COUNT = [sa.func.count()]


def check_message(tx: Tx, per_minute: int) -> None:
    recent = log.c.created_at.between(tx.now - MINUTE, tx.now)
    if tx.one(log, recent, tag="user_message", columns=_COUNT)[0] >= per_minute:
        raise _refusal(f"You can send {per_minute} messages a minute")
    if tx.one(inbox, columns=_COUNT)[0] >= MAX_UNANSWERED:
        raise _refusal(f"{MAX_UNANSWERED} of your messages are still to be answered")


def check_script(tx: Tx, per_minute: int) -> None:
    """For one that comes from outside: a plan, `POST /execute` or an MCP client's."""
    recent = scripts.c.created_at.between(tx.now - MINUTE, tx.now)
    if tx.one(scripts, recent, run_id=None, columns=_COUNT)[0] >= per_minute:
        raise _refusal(f"You can start {per_minute} scripts a minute")


def room_for_runs(tx: Tx) -> int:
    return int(MAX_ACTIVE_RUNS - tx.one(runs, ACTIVE_RUN, columns=_COUNT)[0])


def _refusal(cause: str) -> GoferError:
    return GoferError("rate_limited", f"{cause}, so this one was not taken.", fix="Try again soon.")
