"""Defines what a kind of source must do: turn a description into operations, and call one."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NotRequired, Protocol

from gofer.services.base.json_shape import JsonShape
from gofer.services.core.toolbox.tool import Effect, Schema

if TYPE_CHECKING:
    from gofer.services.extensions.sources.link import Link


@dataclass(frozen=True)
class Operation:
    """One operation of an API, which becomes a tool.

    Its schemas are JSON Schema 2020-12, and may refer to a definition as `#/$defs/Name`.
    """

    # The name is identifiers joined by dots. A repeated name is numbered when it is stored.
    name: str
    description: str
    effect: Effect
    input: Schema  # The input is always one object.
    output: Schema
    # The binding is whatever JSON the kind needs in order to make the call.
    binding: dict[str, Any]


class Scheme(JsonShape):
    """A way of signing in that a description offers."""

    # The type `client` is OAuth's client credentials grant.
    type: Literal["key", "bearer", "basic", "oauth", "client"]
    # Only a key has a `place` and a `name`.
    place: NotRequired[Literal["header", "query", "cookie", "env"]]
    name: NotRequired[str]
    authorization_url: NotRequired[str]
    token_url: NotRequired[str]
    scopes: NotRequired[list[str]]


@dataclass
class Description:
    """What a kind found in a source: its operations, their types and the ways to sign in."""

    operations: list[Operation]
    # Each key is a TypeScript identifier.
    definitions: dict[str, Schema] = field(default_factory=dict)
    title: str = ""
    # Calls go here, so this is the only origin that gets the source's secret.
    base_url: str | None = None
    schemes: list[Scheme] = field(default_factory=list)
    # There is one warning for each operation that was skipped.
    warnings: list[str] = field(default_factory=list)


class Kind(Protocol):
    """A type of source, such as OpenAPI or MCP.

    Either method may raise `GoferError`, with the code `sign_in_needed` if the service wants a
    sign-in. A kind that holds connections or processes also has `async def close(source_id=None)`.
    """

    async def load(self, link: "Link") -> Description: ...

    async def call(self, link: "Link", binding: dict[str, Any], arguments: dict[str, Any]) -> Any:
        """Calls an operation and returns JSON. The arguments already fit its schema."""
