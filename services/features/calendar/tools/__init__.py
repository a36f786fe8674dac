"""The `calendar` tools. Those that reach guests have the effect `send`, and so ask first."""

from gofer.services.core.toolbox import Tool, tools_of
from gofer.services.features.calendar.calendars import CalendarAccounts
from gofer.services.features.calendar.tools.events import EventTools
from gofer.services.features.calendar.tools.guests import GuestTools
from gofer.services.features.calendar.tools.queries import AgendaTools
from gofer.services.features.mail.cards import DraftCards


def declared(accounts: CalendarAccounts, cards: DraftCards) -> list[Tool]:
    groups = [AgendaTools(accounts), EventTools(accounts), GuestTools(accounts, cards)]
    return [tool for group in groups for tool in tools_of("calendar", group)]
