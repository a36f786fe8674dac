"""The append-only audit log of the changes that admins make."""

from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import ORGANIZATION, OWNER, Tx
from gofer.services.base.storage.tables import audit, people

PAGE = 100


class AuditEntryView(JsonShape):
    id: int
    person: str
    text: str
    at: str


def record(tx: Tx, text: str) -> None:
    organization = tx.of(ORGANIZATION)
    person = organization.first(people, id=tx.owner)
    name = person.name if person else OWNER.title()
    organization.insert(audit, person_id=tx.owner, person=name, text=text)
    tx.emit("changed", what="people")


def latest(tx: Tx, before: int | None = None) -> list[AuditEntryView]:
    older = [audit.c.id < before] if before else []
    rows = tx.of(ORGANIZATION).all(audit, *older, order=audit.c.id.desc(), limit=PAGE)
    return [
        {"id": row.id, "person": row.person, "text": row.text, "at": row.created_at.isoformat()}
        for row in rows
    ]
