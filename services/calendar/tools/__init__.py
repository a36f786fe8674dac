"""The `calendar` tools. Those that reach guests have the effect `send`, and so ask first."""

from services.accounts.connections import Connector
from services.calendar.tools.editing import Editing
from services.calendar.tools.guests import Guests
from services.calendar.tools.reading import Reading
from services.mail.cards import Cards
from services.toolbox import Tool, tools_of


def declared(connector: Connector, cards: Cards) -> list[Tool]:
    holders = [Reading(connector), Editing(connector), Guests(connector, cards)]
    return [tool for holder in holders for tool in tools_of("calendar", holder)]
