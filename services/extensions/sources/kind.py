"""What a kind of source must do: turn a description into operations, and call one."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NotRequired, Protocol

from gofer.services.base.json_shape import JsonShape
from gofer.services.core.toolbox.tool import Effect, Schema

if TYPE_CHECKING:
    from gofer.services.extensions.sources.link import Link


@dataclass(frozen=True)
class Operation:
    """Its schemas are JSON Schema 2020-12, and may refer to a definition as `#/$defs/Name`."""

    name: str  # identifiers, joined by dots; a repeated one is numbered when it is stored
    description: str
    effect: Effect
    input: Schema  # of one object
    output: Schema
    binding: dict[str, Any]  # JSON that the kind needs in order to make the call


class Scheme(JsonShape):
    """A way of signing in that a description offers."""

    type: Literal["key", "bearer", "basic", "oauth", "client"]  # client credentials is the last
    place: NotRequired[Literal["header", "query", "cookie", "env"]]  # for a key, with its `name`
    name: NotRequired[str]
    authorization_url: NotRequired[str]
    token_url: NotRequired[str]
    scopes: NotRequired[list[str]]


@dataclass
class Description:
    operations: list[Operation]
    definitions: dict[str, Schema] = field(default_factory=dict)  # by TypeScript identifier
    title: str = ""
    base_url: str | None = None  # where its calls go, and so the only origin that gets its secret
    schemes: list[Scheme] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # one for each operation that was skipped


class Kind(Protocol):
    """Either method may raise `GoferError`: `sign_in_needed` when the other side wants one.

    A kind that holds connections or processes also has `async def close(source_id=None)`.
    """

    async def load(self, link: "Link") -> Description: ...

    async def call(self, link: "Link", binding: dict[str, Any], arguments: dict[str, Any]) -> Any:
        """The arguments have been checked against the operation's schema. Returns JSON."""
