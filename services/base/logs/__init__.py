"""The append-only logs, and their full-text index."""
