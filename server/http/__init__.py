"""The web app: its routes, its guards, and the process that serves it."""
