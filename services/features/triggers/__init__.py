"""Triggers, which are reminders and scheduled work. All their state is in the database."""
