"""The hooks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import APIRouter

    from gofer.server.sdk.client import Gofer
    from gofer.services.core.toolbox import Tool
    from gofer.services.extensions.sources.kind import Kind
    from gofer.services.extensions.sources.signin.providers import Provider


@dataclass(frozen=True)
class Page:
    """A page with an entry in the sidebar."""

    title: str
    module: Path
    """One ES module. Its default export is called with `(element, { api })`."""


@dataclass(frozen=True, kw_only=True)
class Plugin:
    """An entry point in the group `gofer.plugins` is one, or a function from `Gofer` to one."""

    kinds: Mapping[str, Callable[[], "Kind"]] = field(default_factory=dict)
    """Kinds of source. Each is made when it is first used."""
    tools: Sequence["Tool"] = ()
    """From `gofer.tools`. Every person has them."""
    secret_providers: Mapping[str, "Provider"] = field(default_factory=dict)
    routers: Sequence["APIRouter | str"] = ()
    """Served under /api/v1, behind the sign-in. A string is `module:name`."""
    page: Page | None = None
    methods: Callable[["Gofer"], object] | None = None
    """Usually a class. `Gofer.plugin` gives what it makes of that person's view."""
