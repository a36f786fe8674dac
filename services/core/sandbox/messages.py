"""What the runner sends. A script can write to the same pipe, so none of it is trusted."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from gofer.services.base.text import jsontext

MARK = b"\x1e"  # Opens a message. JSON never holds it, so stray output cannot run into one.
MAX_BYTES = 48_000_000


class Message(BaseModel, strict=True):
    line: int | None = None


class Print(Message):
    type: Literal["stdout", "stderr"]
    text: str


class Call(Message):
    type: Literal["call"]
    id: int
    path: Annotated[str, Field(max_length=500)]
    argument: Any


class Done(Message):
    """`output` and `state` are JSON text, so their size is known before they are parsed."""

    type: Literal["done"]
    output: str
    state: str
    error: str | None
    final: bool
    unanswered: list[int]


_ADAPTER: TypeAdapter[Print | Call | Done] = TypeAdapter(
    Annotated[Print | Call | Done, Field(discriminator="type")]
)


def parse(data: bytes) -> Print | Call | Done:
    """Raises `ValueError` with a short reason."""
    try:
        return _ADAPTER.validate_python(jsontext.loads(data))
    except ValidationError:
        raise ValueError("not a known message") from None
