"""Notifications, which reach the person when no page is open. Each channel has a folder."""
