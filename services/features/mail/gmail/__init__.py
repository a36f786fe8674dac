"""The mail provider for Gmail, which is reached through Composio."""
