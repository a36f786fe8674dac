"""The messages of the Deno runner. A script can write to the same pipe, so none is trusted."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from gofer.services.base.text import jsontext

MARK = b"\x1e"  # Opens a message. JSON never holds it, so stray output cannot run into one.
MAX_BYTES = 48_000_000


class RunnerMessage(BaseModel, strict=True):
    line: int | None = None


class PrintMessage(RunnerMessage):
    type: Literal["stdout", "stderr"]
    text: str


class CallMessage(RunnerMessage):
    type: Literal["call"]
    id: int
    path: Annotated[str, Field(max_length=500)]
    argument: Any


class DoneMessage(RunnerMessage):
    """`output` and `state` are JSON text, so their size is known before they are parsed."""

    type: Literal["done"]
    output: str
    state: str
    error: str | None
    final: bool
    unanswered: list[int]  # The ids of the calls that the script never awaited.


_ADAPTER: TypeAdapter[PrintMessage | CallMessage | DoneMessage] = TypeAdapter(
    Annotated[PrintMessage | CallMessage | DoneMessage, Field(discriminator="type")]
)


def parse(data: bytes) -> PrintMessage | CallMessage | DoneMessage:
    """Raises `ValueError` with a short reason."""
    try:
        return _ADAPTER.validate_python(jsontext.loads(data))
    except ValidationError:
        raise ValueError("not a known message") from None
