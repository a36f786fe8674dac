"""A person's accounts at other services, the providers that open them, and Composio."""
