"""The people of this Gofer. The owner is always an admin, and has no row until there are others."""

from datetime import timedelta
from typing import Any, Literal

from services import preferences
from services.errors import GoferError
from services.memory import conversation
from services.people import audit, devices
from services.storage import ORGANIZATION, OWNER, Row, Tx, new_id
from services.storage.tables import memberships, people

Role = Literal["admin", "member"]
INVITATION = timedelta(days=7)
LINKS_REMEMBERED = 5


def everyone(tx: Tx) -> list[Row]:
    rows = tx.of(ORGANIZATION).all(people, order=people.c.created_at)
    return [row for row in rows if row.status != "removed"]


def has_others(tx: Tx) -> bool:
    return tx.of(ORGANIZATION).first(people) is not None


def find(tx: Tx, person_id: str) -> Row:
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


def add(tx: Tx, name: str, status: str, role: Role = "member", **more: Any) -> Row:
    list_owner(tx)
    return tx.of(ORGANIZATION).insert(
        people, id=new_id(), name=name, role=role, status=status, **more
    )


def list_owner(tx: Tx) -> None:
    if not has_others(tx):
        tx.of(ORGANIZATION).insert(people, id=OWNER, name="Owner", role="admin", status="active")


def invite(tx: Tx, name: str, role: Role = "member", email: str = "") -> dict[str, Any]:
    """With an `email` they come in through OpenID Connect, and no admin ever holds their key."""
    require_admin(tx)
    email = email.strip().lower()
    if email and any(row.email == email for row in everyone(tx)):
        raise GoferError("conflict", f"{email} has been invited already.")
    row = add(tx, name, "invited", role, email=email or None)
    audit.record(tx, f"Invited {name} as {role}.")
    return view(tx, row) | {"token": None if email else devices.link(tx, row.id, INVITATION)}


def new_link(tx: Tx, person_id: str) -> str:
    """For someone who is locked out. Whoever opens it is signed in as them, so they are told.

    The record in their preferences is one that no route can delete, as it could a note.
    """
    person, theirs = changeable(tx, person_id), tx.of(person_id)
    if person.status == "leaving":
        raise GoferError("conflict", f"{person.name} is being removed, so no link was made.")
    audit.record(tx, f"Made a new sign-in link for {person.name}.")
    if person.status == "active":
        admin = find(tx, tx.owner).name
        made = [{"by": admin, "at": tx.now.isoformat()}, *links_made(theirs)]
        preferences.put(theirs, "links_made", made[:LINKS_REMEMBERED])
        text = (
            f"{admin} made a link that signs in as you. If you did not ask for it, cancel it or"
            " sign its device out in Settings."
        )
        conversation.show(theirs, "note", text, warning=True)
    return devices.link(tx, person_id, INVITATION)


def links_made(tx: Tx) -> list[dict[str, str]]:
    """Who has made a link that signs in as this person, and when. The latest is first."""
    return list(preferences.get(tx, "links_made", []))


def has_provider(person: Row) -> bool:
    """Whether OpenID Connect or a host program says who they are."""
    return bool(person.subject or person.email)


def known_as(tx: Tx, subject: str) -> Row | None:
    """The person whom another system knows by this name."""
    row = tx.of(ORGANIZATION).first(people, subject=subject)
    if row and row.status in ("leaving", "removed"):
        raise GoferError("forbidden", "You have been removed from this Gofer.")
    return row


def set_role(tx: Tx, person_id: str, role: Role) -> None:
    row = changeable(tx, person_id)
    if row.role != role:
        tx.of(ORGANIZATION).update(people, {"role": role}, id=row.id)
        audit.record(tx, f"Made {row.name} {role}.")


def changeable(tx: Tx, person_id: str) -> Row:
    require_admin(tx)
    if person_id == OWNER:
        raise GoferError("forbidden", "The owner is always an admin, and cannot be removed.")
    return find(tx, person_id)


def view(tx: Tx, row: Row) -> dict[str, Any]:
    joined = [one.scope.partition(":") for one in tx.of(row.id).all(memberships)]
    shown = {name: getattr(row, name) for name in ("id", "name", "email", "role", "status")}
    shown["has_provider"] = has_provider(row)
    return shown | {"workspaces": [name for kind, _, name in joined if kind == "workspace"]}
