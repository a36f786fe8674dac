"""Signing browsers in, inviting people, and ending their access."""
