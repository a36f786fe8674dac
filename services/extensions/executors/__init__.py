"""Sandboxes on other machines: `host` is an executor's side, and the rest is a node's."""
