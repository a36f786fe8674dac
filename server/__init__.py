"""The ways in: the CLI, the HTTP routes and the settings."""
