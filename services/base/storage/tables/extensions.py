"""Sources, their views, waits at other Gofers, custom tools, packages and skills."""

from typing import Any, Literal

import sqlalchemy as sa

from gofer.services.base.storage.records import Column, Record, column, index, key, optional, table
from gofer.services.base.storage.tables.work import Effect


class Source(Record):
    """An API whose operations are tools."""

    id: Column[str] = key()
    name: Column[str]
    kind: Column[str]
    location: Column[str]
    options: Column[dict[str, Any]]
    named: Column[list[str]]  # addresses that the owner gave, whose origins may be private
    status: Column[Literal["ready", "needs_sign_in"]]
    about: Column[dict[str, Any]]  # what its description said, besides its tools
    problem: Column[str | None] = optional()  # why the last refresh failed
    revision: Column[str]
    tool_count: Column[int] = column(default=0)
    word_count: Column[int] = column(default=0)


sources = table("sources", Source, sa.UniqueConstraint("owner", "name"))


class SourcePart(Record):
    """A part of a source that is too large to read with every source."""

    source_id: Column[str]
    name: Column[str]
    value: Column[Any]


source_parts = table(
    "source_parts", SourcePart, sa.PrimaryKeyConstraint("owner", "source_id", "name")
)


class SourceTool(Record):
    """One operation of a source."""

    source_id: Column[str]
    number: Column[int]
    name: Column[str]
    description: Column[str]
    effect: Column[Effect]
    input: Column[dict[str, Any]]
    output: Column[dict[str, Any]]
    binding: Column[dict[str, Any]]


source_tools = table(
    "source_tools",
    SourceTool,
    sa.PrimaryKeyConstraint("owner", "source_id", "number"),
    sa.UniqueConstraint("owner", "source_id", "name"),
)


class SourceTerm(Record):
    """The tools of one source that hold a word."""

    term: Column[str]
    source_id: Column[str]
    postings: Column[Any]


source_terms = table(
    "source_terms",
    SourceTerm,
    sa.PrimaryKeyConstraint("owner", "term", "source_id"),
    index("owner", "source_id"),
)


class StoredView(Record):
    """The tool call that an MCP App in the chat shows, kept out of the log that models read."""

    id: Column[int] = key()  # the id of its entry in the log
    script_id: Column[str]  # the script that made the call
    arguments: Column[dict[str, Any] | None]
    result: Column[dict[str, Any] | None]  # null, like the arguments, once it has been forgotten


views = table("views", StoredView, index("owner", "script_id"))


class RemoteWait(Record):
    """A script that waits for a call at a mounted Gofer to end."""

    remote: Column[str]  # the name under which that Gofer is mounted
    call_id: Column[str]
    script_id: Column[str]
    run_id: Column[int | None] = optional()


remote_waits = table(
    "remote_waits", RemoteWait, sa.PrimaryKeyConstraint("owner", "remote", "call_id")
)


class StoredPackage(Record):
    """A module that scripts may import."""

    name: Column[str]  # what a script imports
    details: Column[dict[str, Any]]
    content: Column[Any | None] = optional()


packages = table("packages", StoredPackage, sa.PrimaryKeyConstraint("owner", "name"))


class CustomTool(Record):
    """One version of a tool that is written in TypeScript."""

    name: Column[str]
    version: Column[int]
    is_current: Column[bool]
    source: Column[str]
    details: Column[dict[str, Any]]


custom_tools = table(
    "custom_tools", CustomTool, sa.PrimaryKeyConstraint("owner", "name", "version")
)


class Skill(Record):
    """A Wasm module, with what it says of itself."""

    id: Column[str]
    hash: Column[str]
    manifest: Column[dict[str, Any]]
    module: Column[bytes]


skills = table("skills", Skill, sa.PrimaryKeyConstraint("owner", "id"))
