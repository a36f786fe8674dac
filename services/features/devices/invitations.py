"""Invites people, and makes the sign-in links that an admin gives to another person."""

from datetime import timedelta

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.people import audit, directory
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import PersonRole
from gofer.services.core.chat import conversation
from gofer.services.features.devices import devices

LINK_LIFETIME = timedelta(days=7)
LINKS_REMEMBERED = 5


class InvitedPerson(directory.PersonView):
    """`token` is null for a person who comes in through OpenID Connect."""

    token: str | None


class LinkRecord(JsonShape):
    """Who made a link that signs in as this person, and when."""

    by: str
    at: str


def invite(tx: Tx, name: str, role: PersonRole = "member", email: str = "") -> InvitedPerson:
    """A person with an `email` signs in through OpenID Connect, so no admin holds their link."""
    directory.require_admin(tx)
    email = email.strip().lower()
    if email and any(row.email == email for row in directory.everyone(tx)):
        raise GoferError("conflict", f"{email} has been invited already.")
    row = directory.add(tx, name, "invited", role, email=email or None)
    audit.record(tx, f"Invited {name} as {role}.")
    return {
        **directory.view(tx, row),
        "token": None if email else devices.link(tx, row.id, LINK_LIFETIME),
    }


def new_link(tx: Tx, person_id: str) -> str:
    """Makes a link for someone who is locked out, and tells them, since it signs in as them.

    The link is also recorded in their preferences. A route could delete the note, but not that.
    """
    person, theirs = directory.changeable(tx, person_id), tx.of(person_id)
    if person.status == "leaving":
        raise GoferError("conflict", f"{person.name} is being removed, so no link was made.")
    audit.record(tx, f"Made a new sign-in link for {person.name}.")
    if person.status == "active":
        admin = directory.find(tx, tx.owner).name
        made = [{"by": admin, "at": tx.now.isoformat()}, *links_made(theirs)]
        preferences.put(theirs, "links_made", made[:LINKS_REMEMBERED])
        text = (
            f"{admin} made a link that signs in as you. If you did not ask for it, cancel it or"
            " sign its device out in Settings."
        )
        conversation.show(theirs, "note", text, warning=True)
    return devices.link(tx, person_id, LINK_LIFETIME)


def links_made(tx: Tx) -> list[LinkRecord]:
    """Who has made a link that signs in as this person, and when. The latest is first."""
    return list(preferences.get(tx, "links_made", []))
