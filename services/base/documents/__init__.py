"""Extracts the text of files that come from outside."""
