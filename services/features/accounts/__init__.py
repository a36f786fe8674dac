"""A person's accounts elsewhere, and Composio, which signs in to them."""
