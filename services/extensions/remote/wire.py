"""The messages between two Gofers. The one that mounts validates all that it receives."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from gofer.services.core.toolbox.tool import Effect, Schema


class ListedSource(BaseModel):
    name: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$", max_length=40)]
    scope: Annotated[str, Field(pattern=r"^\w[\w -]*$", max_length=40)]
    version: str  # The version changes whenever the source's `Offer` does.


class Listing(BaseModel):
    sources: Annotated[list[ListedSource], Field(max_length=1000)]


class OfferedTool(BaseModel):
    description: Annotated[str, Field(max_length=4000)]
    effect: Effect
    input: Schema
    output: Schema


class Offer(BaseModel):
    title: str
    tools: dict[Annotated[str, Field(pattern=r"^[\w$.]+$", max_length=500)], OfferedTool]
    definitions: dict[str, Any]


class RemoteCall(BaseModel):
    path: Annotated[str, Field(max_length=600)]
    arguments: dict[str, Any] = {}


class Failure(BaseModel):
    code: str
    message: str


class CallProgress(BaseModel):
    status: Literal["unknown", "running", "waiting", "done", "failed"]
    output: Any = None
    error: Failure | None = None

    @property
    def is_pending(self) -> bool:
        return self.status in ("running", "waiting")
