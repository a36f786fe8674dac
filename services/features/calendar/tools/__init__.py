"""The `calendar` tools. Those that reach guests have the effect `send`, and so ask first."""

from gofer.services.core.toolbox import Tool, tools_of
from gofer.services.features.accounts.connections import Connector
from gofer.services.features.calendar.tools.events import Editing
from gofer.services.features.calendar.tools.guests import Guests
from gofer.services.features.calendar.tools.queries import Reading
from gofer.services.features.mail.cards import DraftCards


def declared(connector: Connector, cards: DraftCards) -> list[Tool]:
    holders = [Reading(connector), Editing(connector), Guests(connector, cards)]
    return [tool for holder in holders for tool in tools_of("calendar", holder)]
