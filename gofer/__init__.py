"""The one package that other programs import: the SDK, and what a plugin is made of.

Each name is loaded when it is first used, so that importing this costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from server.plugins.plugin import Page as Page
    from server.plugins.plugin import Plugin as Plugin
    from server.sdk.client import Gofer as Gofer
    from server.sdk.functions import tools as tools
    from server.sdk.model_tools import ModelTools as ModelTools
    from server.sdk.requests import Admin as Admin
    from server.sdk.requests import SignedIn as SignedIn
    from services.errors import GoferError as GoferError
    from services.sources.kind import Description as Description
    from services.sources.kind import Kind as Kind
    from services.sources.kind import Operation as Operation
    from services.sources.link import Link as Link
    from services.sources.signin.providers import Provider as Provider
    from services.storage import Store as Store
    from services.toolbox import tool as tool
    from services.work.executing import Approval as Approval
    from services.work.executing import Result as Result

__version__ = "0.1.0"
_EXPORTS = {
    "server.plugins.plugin": ["Page", "Plugin"],
    "server.sdk.client": ["Gofer"],
    "server.sdk.functions": ["tools"],
    "server.sdk.model_tools": ["ModelTools"],
    "server.sdk.requests": ["Admin", "SignedIn"],
    "services.errors": ["GoferError"],
    "services.work.executing": ["Approval", "Result"],
    "services.sources.kind": ["Description", "Kind", "Operation"],
    "services.sources.link": ["Link"],
    "services.sources.signin.providers": ["Provider"],
    "services.storage": ["Store"],
    "services.toolbox": ["tool"],
}

if not TYPE_CHECKING:  # a checker that saw these would accept any name

    def __getattr__(name):
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'gofer' has no attribute {name!r}")

    def __dir__():
        return sorted(name for names in _EXPORTS.values() for name in names)
