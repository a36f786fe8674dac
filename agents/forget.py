"""Forgets some words, and ends the work that could not go on without them."""

from collections.abc import Collection

from gofer.agents import batches
from gofer.services.base.storage import Tx
from gofer.services.core.scripts import scripts
from gofer.services.extensions.custom_tools import records
from gofer.services.features.forget import erasure

FORGOTTEN = "Stopped, since part of it was forgotten. Tool calls made before that stand."


def forget(tx: Tx, words: str, confirmed: str, ids: Collection[str] | None) -> None:
    """Waiting work that has lost part of its record ends, since it could not be replayed."""
    aftermath = erasure.forget(tx, words, confirmed, ids)
    for name in aftermath.custom_tools:
        records.erase(tx, name)
    for run_id in sorted(aftermath.run_ids):  # Parents go first, or a child's end would wake them.
        batches.stop(tx, run_id, FORGOTTEN, 0, report=False)
    for script_id in set(map(scripts.outermost, aftermath.script_ids)):
        scripts.abandon(tx, FORGOTTEN, id=script_id)
