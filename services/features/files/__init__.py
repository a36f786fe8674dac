"""Workspaces and attachments. They are rows, so no path ever reaches a file system."""
