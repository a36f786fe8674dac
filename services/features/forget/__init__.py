"""Erasing some words from everything that Gofer holds."""
