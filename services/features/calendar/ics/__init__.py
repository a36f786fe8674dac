"""Reads and writes the iCalendar format.

`icalendar` is slow to import, so import these modules only inside the functions that use them.
"""

MAX_BYTES = 20_000_000
