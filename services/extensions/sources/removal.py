"""Removes a source with its open cards and "allow" policies.

Otherwise a later source of the same name would inherit the trust that this one was given.
"""

from gofer.services.base.people import directory, scopes
from gofer.services.base.storage import OWNER, Tx
from gofer.services.base.storage.tables import Source
from gofer.services.core.scripts import termination
from gofer.services.core.toolbox import approvals, rules
from gofer.services.extensions.sources import records


def remove(tx: Tx, source: Source) -> None:
    people = [tx.owner]
    if scopes.is_shared(tx.owner):
        people = [row.id for row in directory.everyone(tx)] or [OWNER]
    for person in people:
        withdraw_cards(tx.of(person), source)
    rules.remove_allows(tx, source.name)
    records.remove(tx, source.id)


def withdraw_cards(tx: Tx, source: Source) -> None:
    found = records.named(tx, source.name)
    # To this person the name may mean another source, whose cards must stay.
    if found and found[1].id == source.id:
        waiting = approvals.listed(tx, "waiting")
        cards = [card for card in waiting if card.tool.startswith(f"{source.name}.")]
        termination.withdraw(tx, cards, f"Stopped, since {source.name} was removed.")
