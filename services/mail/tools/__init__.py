"""The `mail` and `contacts` tools. None of them sends: see `sending.py`."""

from services.mail.cards import Cards
from services.mail.tools.drafts import Drafts
from services.mail.tools.labels import Labels
from services.mail.tools.people import People
from services.mail.tools.reading import Reading
from services.toolbox import Tool, tools_of


def declared(cards: Cards, quota: int) -> list[Tool]:
    holders = [Reading(cards.accounts, quota), Drafts(cards), Labels(cards.accounts)]
    mail = [tool for holder in holders for tool in tools_of("mail", holder)]
    return [*mail, *tools_of("contacts", People(cards.accounts))]
