"""Reminders and scheduled tasks. The table is the truth; nothing is kept in memory."""
