"""The iCalendar format. `icalendar` is slow to import, so import these only where they are used."""
