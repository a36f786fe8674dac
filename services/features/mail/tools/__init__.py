"""The `mail` and `contacts` tools. None of them sends: see `sending.py`."""

from gofer.services.core.toolbox import Tool, tools_of
from gofer.services.features.mail.cards import Cards
from gofer.services.features.mail.tools.drafts import Drafts
from gofer.services.features.mail.tools.labels import Labels
from gofer.services.features.mail.tools.messages import Reading
from gofer.services.features.mail.tools.people import People


def declared(cards: Cards, quota: int) -> list[Tool]:
    holders = [Reading(cards.accounts, quota), Drafts(cards), Labels(cards.accounts)]
    mail = [tool for holder in holders for tool in tools_of("mail", holder)]
    return [*mail, *tools_of("contacts", People(cards.accounts))]
