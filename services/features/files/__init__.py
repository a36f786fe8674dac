"""Agents' workspaces, and attachments. They are rows, so no path reaches a file system."""
