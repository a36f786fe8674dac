"""A restore brings back data, never access: whoever can get in now still can, and nobody else."""

import logging
from typing import Any

import sqlalchemy as sa

from gofer.services.base.people import directory
from gofer.services.base.storage import ORGANIZATION, OWNER, Database, Tx, tables
from gofer.services.features import remove_person
from gofer.services.features.calendar.ics_export import FEED_SECRET
from gofer.services.features.devices import revocation

logger = logging.getLogger(__name__)
Rows = list[dict[str, Any]]
IS_FEED = tables.secrets.c.name == FEED_SECRET  # A calendar feed's address is a token too.


def carry_over(present: Database | None, restored: Database) -> None:
    """With no `present` data to say what has ended since the backup, every token ends."""
    tokens, people, feeds = _access(present)
    with restored.transaction(ORGANIZATION) as tx:
        _follow_people(tx, people)
        living = {token["id"] for token in tokens}
        for row in tx.connection.execute(tables.tokens.select()).all():
            if row.id not in living:
                revocation.end(tx.of(row.owner), row.id)
        tx.connection.execute(tables.tokens.delete())
        known = {OWNER, *(person.id for person in directory.everyone(tx))}
        tx.connection.execute(tables.secrets.delete().where(IS_FEED))
        for table, rows in ((tables.tokens, tokens), (tables.secrets, feeds)):
            for kept in rows:
                if kept["owner"] in known:
                    tx.of(kept["owner"]).insert_many(table, [kept])


def _follow_people(tx: Tx, people: Rows) -> None:
    """Keeps people's present standing, or someone removed could return by single sign-on."""
    for person in people:
        if not (restored := tx.first(tables.people, id=person["id"])):
            if person["status"] in ("leaving", "removed"):
                directory.ensure_owner_row(tx)
                tx.insert_many(tables.people, [person | {"status": "removed"}])
            continue
        tx.update(tables.people, {k: person[k] for k in ("role", "subject")}, id=restored.id)
        if person["status"] == "active":
            tx.update(tables.people, {"status": "active"}, id=restored.id, status="invited")
        elif person["status"] != "invited" and restored.status != "removed":
            remove_person.lock_out(tx, restored.id)
            remove_person.finish(tx, restored.id)


def _access(db: Database | None) -> tuple[Rows, Rows, Rows]:
    """The tokens, people and feeds. A damaged database, a reason to restore, gives none."""
    if db is None:
        return [], [], []
    queries = tables.tokens.select(), tables.people.select(), tables.secrets.select().where(IS_FEED)
    try:
        with db.transaction(ORGANIZATION, write=False) as tx:
            tokens, people, feeds = (
                [dict(row._mapping) for row in tx.connection.execute(query)] for query in queries
            )
    except sa.exc.DatabaseError:
        logger.warning("The present sign-ins cannot be read, so everyone must sign in again.")
        return [], [], []
    return tokens, people, feeds
