"""The client for the Chat Completions API. `servers.py` holds all that differs between servers."""
