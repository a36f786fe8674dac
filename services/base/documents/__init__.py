"""The text of files that come from outside."""
