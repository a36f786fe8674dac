"""Runs model-written TypeScript in single-use Deno processes that can touch only their tools."""

from gofer.services.core.sandbox.pool import Sandbox
from gofer.services.core.sandbox.script import (
    Answer,
    Handler,
    Interrupted,
    Limits,
    Script,
    ScriptResult,
    Suspend,
)

__all__ = [
    "Answer",
    "Handler",
    "Interrupted",
    "Limits",
    "Sandbox",
    "Script",
    "ScriptResult",
    "Suspend",
]
