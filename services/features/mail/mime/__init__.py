"""Parses and composes MIME, in the same way for every provider."""
