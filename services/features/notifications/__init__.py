"""Reaching the person when no page is open: Web Push, and apprise URLs."""
