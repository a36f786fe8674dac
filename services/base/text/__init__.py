"""Bytes from outside as text or JSON, however they were saved."""
