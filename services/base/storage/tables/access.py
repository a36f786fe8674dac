"""The tables of people, their settings and their access."""

from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from gofer.services.base.storage.records import Column, Record, key, optional, table


class Preference(Record):
    """One of a person's settings."""

    name: Column[str]
    value: Column[Any | None] = optional()


preferences = table("preferences", Preference, sa.PrimaryKeyConstraint("owner", "name"))


class Secret(Record):
    """An encrypted value in the vault."""

    name: Column[str]
    ciphertext: Column[str]


secrets = table("secrets", Secret, sa.PrimaryKeyConstraint("owner", "name"))


class Token(Record):
    """A program's token, a browser's sign-in, or a link that signs a browser in."""

    id: Column[str] = key()
    name: Column[str]
    hash: Column[str]
    rights: Column[list[str]]
    expires_at: Column[datetime | None] = optional()
    used_at: Column[datetime | None] = optional()
    made_by: Column[str | None] = optional()  # The person who made a sign-in link.


tokens = table("tokens", Token, sa.UniqueConstraint("hash"))


PersonRole = Literal["admin", "member"]
PersonStatus = Literal["invited", "active", "leaving", "removed"]


class Person(Record):
    """A member. The row belongs to the organization, and its id is the owner of their rows."""

    id: Column[str] = key()
    name: Column[str]
    role: Column[PersonRole]
    status: Column[PersonStatus]
    email: Column[str | None] = optional()
    # The id by which an OpenID provider or a host program knows them.
    subject: Column[str | None] = optional()


people = table("people", Person, sa.UniqueConstraint("owner", "subject"))


class SharedWorkspace(Record):
    """A scope that several people share. The row belongs to the organization."""

    name: Column[str]


workspaces = table("workspaces", SharedWorkspace, sa.PrimaryKeyConstraint("owner", "name"))


class AuditEntry(Record):
    """A change that an admin made. The row belongs to the organization."""

    id: Column[int] = key()
    person_id: Column[str]
    person: Column[str]
    text: Column[str]


audit = table("audit", AuditEntry, numbered=True)


class Membership(Record):
    """Gives a person the sources and policies of a shared scope, besides their own."""

    scope: Column[str]  # The `owner` in the rows of a shared workspace or a remote scope.


memberships = table("memberships", Membership, sa.PrimaryKeyConstraint("owner", "scope"))
