"""When a trigger fires: RFC 5545 rules, run in the trigger's own time zone."""

from services.triggers.recurrence.schedule import Schedule
from services.triggers.recurrence.times import parse_time, zone

__all__ = ["Schedule", "parse_time", "zone"]
