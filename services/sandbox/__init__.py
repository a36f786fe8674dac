"""Runs model-written TypeScript in single-use Deno processes that can touch only their tools."""

from services.sandbox.pool import Sandbox
from services.sandbox.script import (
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
