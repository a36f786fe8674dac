"""The tables of the agents' files, and of the attachments of messages."""

import sqlalchemy as sa

from gofer.services.base.storage.records import Column, Record, index, key, optional, table


class Blob(Record):
    """The bytes of a file or an attachment. Equal contents share one row."""

    hash: Column[str]
    data: Column[bytes]


blobs = table("blobs", Blob, sa.PrimaryKeyConstraint("owner", "hash"))


class WorkspaceFile(Record):
    """A file in an agent's workspace."""

    workspace: Column[int]  # An agent's id, or 0 for scripts that have no agent.
    path: Column[str]
    hash: Column[str]
    size: Column[int]
    purpose: Column[str]
    finished: Column[bool]
    run_id: Column[int | None] = optional()


files = table(
    "files",
    WorkspaceFile,
    sa.PrimaryKeyConstraint("owner", "workspace", "path"),
    index("owner", "hash"),
)


class FileChange(Record):
    """One change to a workspace."""

    id: Column[int] = key()
    workspace: Column[int]
    path: Column[str]
    action: Column[str]
    purpose: Column[str]
    run_id: Column[int | None] = optional()


file_changes = table("file_changes", FileChange, index("owner", "workspace", "id"), numbered=True)


class FileVersion(Record):
    """What a file held before it was deleted or replaced, kept for Undo."""

    id: Column[int] = key()
    workspace: Column[int]
    path: Column[str]
    hash: Column[str]
    size: Column[int]
    purpose: Column[str]
    finished: Column[bool]
    replaced_by: Column[str | None] = optional()  # The hash of the content that replaced it.


file_versions = table(
    "file_versions", FileVersion, index("owner", "workspace"), index("owner", "hash"), numbered=True
)


class StoredAttachment(Record):
    """A file on a message."""

    id: Column[str] = key()
    name: Column[str]
    type: Column[str]
    hash: Column[str]
    size: Column[int]
    entry_id: Column[int | None] = optional()  # It is null until its message is sent.
    # The workspace that shared it in the chat, whose quota it counts against.
    workspace: Column[int | None] = optional()


attachments = table(
    "attachments",
    StoredAttachment,
    index("owner", "workspace"),
    index("owner", "hash"),
    index("owner", "entry_id"),
)
