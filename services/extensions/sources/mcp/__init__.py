"""MCP servers as sources: a program over stdio, or an address over streamable HTTP."""

import logging

from gofer.services.extensions.sources.mcp.client import McpKind

__all__ = ["McpKind"]

# The SDK logs what a server sends, which may hold secrets. Its logs are silenced, and its failures
# reach the caller as errors instead.
for _name in ("client", "mcp.client", "mcp.shared"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)
