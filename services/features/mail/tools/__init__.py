"""The `mail` and `contacts` tools. None of them sends: see `sending.py`."""

from gofer.services.core.toolbox import Tool, tools_of
from gofer.services.features.mail.cards import DraftCards
from gofer.services.features.mail.tools.drafts import DraftTools
from gofer.services.features.mail.tools.labels import LabelTools
from gofer.services.features.mail.tools.messages import MessageTools
from gofer.services.features.mail.tools.people import People


def declared(cards: DraftCards, quota: int) -> list[Tool]:
    holders = [MessageTools(cards.accounts, quota), DraftTools(cards), LabelTools(cards.accounts)]
    mail = [tool for holder in holders for tool in tools_of("mail", holder)]
    return [*mail, *tools_of("contacts", People(cards.accounts))]
