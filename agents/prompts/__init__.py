"""What the models are told. The system text never changes; all else is labelled data."""

from functools import cache
from pathlib import Path

from agents.runtime import Tuning
from services import preferences
from services.memory import log, xml
from services.model.reply import Message
from services.storage import Row, Tx, tables


@cache
def text(name: str) -> str:
    return Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8").strip()


def opening(
    tx: Tx, tuning: Tuning, system: str, agent_id: int | None, new: list[Row], context: list[str]
) -> list[Message]:
    """A transcript's first messages: the system text, the log so far, and the `new` entries."""
    zone = preferences.timezone(tx)
    history = log.recent(
        tx,
        agent_id,
        limit=tuning.conversation_limit,
        characters=tuning.conversation_chars,
        without=[row.id for row in tx.all(tables.inbox)],  # new here, or in the next turn
        before=new[0].id if agent_id else None,  # after a restart, not the run's own first steps
    )
    local = tx.now.astimezone(zone)
    now = xml.element("now", f"{local:%A %Y-%m-%dT%H:%M:%S}", {"timezone": zone.key})
    fresh = xml.section("new", [log.for_prompt(entry, zone, len(entry.text)) for entry in new])
    parts = [xml.section("history", history), "\n".join(filter(None, [*context, now, fresh]))]
    users = [{"role": "user", "content": part} for part in parts if part]
    return [{"role": "system", "content": system}, *users]
