"""The tables of sources, views, remote waits, custom tools, packages and skills."""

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
    named: Column[list[str]]  # The owner gave these addresses, so their origins may be private.
    status: Column[Literal["ready", "needs_sign_in"]]
    about: Column[dict[str, Any]]  # What its description said, besides its tools.
    problem: Column[str | None] = optional()  # Why the last refresh failed.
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
    """An entry of the search index: the tools of one source that contain a word."""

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

    id: Column[int] = key()  # The id of its entry in the log.
    script_id: Column[str]  # The script that made the call.
    arguments: Column[dict[str, Any] | None]
    # This and the arguments are null once the call has been forgotten.
    result: Column[dict[str, Any] | None]


views = table("views", StoredView, index("owner", "script_id"))


class RemoteWait(Record):
    """A script that waits for a call at a mounted Gofer to end."""

    remote: Column[str]  # The name under which that Gofer is mounted.
    call_id: Column[str]
    script_id: Column[str]
    run_id: Column[int | None] = optional()


remote_waits = table(
    "remote_waits", RemoteWait, sa.PrimaryKeyConstraint("owner", "remote", "call_id")
)


class StoredPackage(Record):
    """A module that scripts may import."""

    name: Column[str]  # The name by which a script imports it.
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
    """A Wasm module, with its manifest."""

    id: Column[str]
    hash: Column[str]
    manifest: Column[dict[str, Any]]
    module: Column[bytes]


skills = table("skills", Skill, sa.PrimaryKeyConstraint("owner", "id"))
