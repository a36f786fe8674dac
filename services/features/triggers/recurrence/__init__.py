"""Works out when a trigger fires, from an RFC 5545 rule in the trigger's own time zone."""

from gofer.services.features.triggers.recurrence.schedule import Schedule
from gofer.services.features.triggers.recurrence.times import parse_time, zone

__all__ = ["Schedule", "parse_time", "zone"]
