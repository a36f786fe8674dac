"""MCP Apps: the views that a source's tools show in the chat, and what those may do."""
