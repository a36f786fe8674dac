"""Calendars: iCalendar in and out, subscriptions and Google Calendar."""
