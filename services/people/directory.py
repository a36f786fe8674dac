"""The people of this Gofer. The owner is always an admin, and has no row until there are others."""

from datetime import timedelta
from typing import Any, Literal

from services.errors import GoferError
from services.people import audit, tokens
from services.storage import ORGANIZATION, OWNER, Row, Tx, new_id, tables
from services.storage.tables import memberships, people

Role = Literal["admin", "member"]
INVITATION = timedelta(days=7)
SESSION = timedelta(days=400)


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
    return view(tx, row) | {"token": None if email else link_for(tx, row.id, INVITATION)}


def link_for(tx: Tx, person_id: str, lifetime: timedelta) -> str:
    """What signs this person in, once. No route gives an admin one for someone who has joined."""
    return str(tokens.issue(tx.of(person_id), "Link", [tokens.LINK], lifetime)["token"])


def begin_session(tx: Tx, link_id: str | None = None) -> str:
    if link_id and not tx.delete(tables.tokens, id=link_id):
        raise GoferError("unauthorized", "That link has been used already.")
    tx.of(ORGANIZATION).update(people, {"status": "active"}, id=tx.owner, status="invited")
    return str(tokens.issue(tx, "Browser", [tokens.SESSION], SESSION)["token"])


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
    return shown | {"workspaces": [name for kind, _, name in joined if kind == "workspace"]}
