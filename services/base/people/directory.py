"""The people of this Gofer. The owner is always an admin, and has no row until there are others."""

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.people import audit
from gofer.services.base.storage import ORGANIZATION, OWNER, Tx, new_id
from gofer.services.base.storage.tables import Person, PersonRole, PersonStatus, memberships, people


class PersonView(JsonShape):
    """`has_provider` means that they use single sign-on."""

    id: str
    name: str
    email: str | None
    role: str
    status: str
    has_provider: bool
    workspaces: list[str]


def everyone(tx: Tx) -> list[Person]:
    rows = tx.of(ORGANIZATION).all(people, order=people.c.created_at)
    return [row for row in rows if row.status != "removed"]


def has_others(tx: Tx) -> bool:
    return tx.of(ORGANIZATION).first(people) is not None


def find(tx: Tx, person_id: str) -> Person:
    row = tx.of(ORGANIZATION).first(people, id=person_id)
    if not row or row.status == "removed":
        raise GoferError("not_found", "There is no such person.")
    return row


def is_admin(tx: Tx) -> bool:
    row = tx.of(ORGANIZATION).first(people, id=tx.owner, role="admin", status="active")
    return tx.owner == OWNER or row is not None


def has_left(tx: Tx) -> bool:
    row = tx.of(ORGANIZATION).first(people, id=tx.owner)
    return row is not None and row.status in ("leaving", "removed")


def require_admin(tx: Tx) -> None:
    if not is_admin(tx):
        raise GoferError("forbidden", "Only an admin can do that.")


def add(
    tx: Tx,
    name: str,
    status: PersonStatus,
    role: PersonRole = "member",
    *,
    email: str | None = None,
    subject: str | None = None,
) -> Person:
    ensure_owner_row(tx)
    return tx.of(ORGANIZATION).insert(
        people, id=new_id(), name=name, role=role, status=status, email=email, subject=subject
    )


def ensure_owner_row(tx: Tx) -> None:
    if not has_others(tx):
        tx.of(ORGANIZATION).insert(people, id=OWNER, name="Owner", role="admin", status="active")


def has_provider(person: Person) -> bool:
    """Whether OpenID Connect or a host program says who they are."""
    return bool(person.subject or person.email)


def known_as(tx: Tx, subject: str) -> Person | None:
    """Finds the person whom an OpenID provider or a host program knows as `subject`."""
    row = tx.of(ORGANIZATION).first(people, subject=subject)
    if row and row.status in ("leaving", "removed"):
        raise GoferError("forbidden", "You have been removed from this Gofer.")
    return row


def set_role(tx: Tx, person_id: str, role: PersonRole) -> None:
    row = changeable(tx, person_id)
    if row.role != role:
        tx.of(ORGANIZATION).update(people, {"role": role}, id=row.id)
        audit.record(tx, f"Made {row.name} {role}.")


def changeable(tx: Tx, person_id: str) -> Person:
    """Finds a person for an admin to change. The owner cannot be changed."""
    require_admin(tx)
    if person_id == OWNER:
        raise GoferError("forbidden", "The owner is always an admin, and cannot be removed.")
    return find(tx, person_id)


def view(tx: Tx, row: Person) -> PersonView:
    joined = [one.scope.partition(":") for one in tx.of(row.id).all(memberships)]
    return {
        "id": row.id,
        "name": row.name,
        "email": row.email,
        "role": row.role,
        "status": row.status,
        "has_provider": has_provider(row),
        "workspaces": [name for kind, _, name in joined if kind == "workspace"],
    }
