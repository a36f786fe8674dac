"""The schema. A change here needs a migration: see docs/contributing.md."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Float

from gofer.services.base.storage.columns import Instant, Integer, Text

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def _table(name: str, *items: sa.schema.SchemaItem, **options: Any) -> sa.Table:
    owned = [_column("owner", Text), _column("created_at", Instant)]
    columns_first = sorted([*items, *owned], key=lambda item: not isinstance(item, sa.Column))
    return sa.Table(name, metadata, *columns_first, **options)


def _numbered(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    """A table whose ids only grow, so they give its order."""
    return _table(name, _key(Integer), *items, sqlite_autoincrement=True)


def _key(kind: Any = Text) -> sa.Column[Any]:
    return sa.Column("id", kind, primary_key=True)


def _column(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _optional(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, JSON(none_as_null=True) if kind is JSON else kind)


def _origin() -> list[sa.Column[Any]]:
    """See `toolbox.origins`."""
    return [_column("origin", Text, server_default="person"), _optional("token_id", Text)]


def _index(*columns: str) -> sa.Index:
    return sa.Index(None, *columns)


preferences = _table(
    "preferences",
    _column("name", Text),
    _optional("value", JSON),
    sa.PrimaryKeyConstraint("owner", "name"),
)
secrets = _table(
    "secrets",
    _column("name", Text),
    _column("ciphertext", Text),
    sa.PrimaryKeyConstraint("owner", "name"),
)
events = _numbered("events", _column("name", Text), _column("data", JSON), _index("owner", "id"))
agents = _numbered(
    "agents",
    _column("name", Text),
    _column("folded_name", Text),
    _column("state", JSON),
    _column("about", Text, default=""),
    _column("used_at", Instant),
    _optional("parent_id", Integer),
    sa.UniqueConstraint("owner", "folded_name"),
    _index("owner", "used_at"),
)
log = _numbered(
    "log",
    _optional("agent_id", Integer),  # null in the conversation
    _column("tag", Text),
    _column("text", Text),
    _column("attributes", JSON),
    _optional("key", Text),
    sa.UniqueConstraint("owner", "key"),
    _index("owner", "agent_id", "id"),
    _index("owner", "created_at"),
)
undos = _table(
    "undos",
    _key(Integer),  # the note's id in the log
    _column("tool", Text),
    _column("arguments", JSON),
    _column("used", Boolean, default=False),
)
inbox = _table(
    "inbox",
    _key(Integer),  # the id in the log of what has yet to be answered
    _optional("turn", Text),
    _optional("run_id", Integer),
    *_origin(),
)
runs = _numbered(
    "runs",
    *_origin(),
    _column("agent_id", Integer),
    _column("batch", Text),
    _column("chain", Text),  # the message or firing that all this work goes back to
    _column("instructions", Text),
    _column("status", Text),
    _optional("trigger_id", Text),
    _optional("code", Text),  # a script trigger's, which is run with no model
    _column("generation", Integer, default=0),  # see triggers.tools
    _optional("reported_by", Text),  # the turn
    _optional("workflow", Text),
    _column("stop_requested", Boolean, default=False),
    _optional("transcript", JSON),  # kept while the run waits for an approval
    _optional("decided", Text),  # a decision that came before the run had begun to wait
    _optional("response", Text),
    _column("delivered", Boolean, default=False),
    _optional("parent_id", Integer),  # the run that handed this one part of its job
    _optional("attached", JSON),  # the ids of the attachments that came with it
    _optional("held_until", Instant),  # when the spending cap that holds it back ends
    _optional("started_at", Instant),
    _optional("finished_at", Instant),
    _index("owner", "status", "agent_id"),
    _index("owner", "workflow"),
    _index("owner", "trigger_id", "status"),
    _index("owner", "batch"),
    _index("owner", "chain"),
    _index("owner", "parent_id"),
    _index("held_until"),
)
ACTIVE_RUN = runs.c.status.in_(("queued", "running"))
UNFINISHED_RUN = ACTIVE_RUN | (runs.c.status == "waiting")
scripts = _table(
    "scripts",
    _key(),
    _optional("run_id", Integer),
    _optional("agent_id", Integer),
    _optional("token_id", Text),  # of the program that began it, if one did
    _column("code", Text),
    _column("language", Text, server_default="typescript"),
    _column("state", JSON),
    _column("seed", sa.BigInteger),
    _column("timezone", Text),
    _optional("result", JSON),
    _optional("trim_at", Instant),  # set while its result is large
    _index("owner", "run_id", "created_at"),
    _index("trim_at"),
)
calls = _numbered(
    "calls",
    _column("script_id", Text),
    _optional("run_id", Integer),
    _column("key", Text),
    _column("tool", Text),
    _column("effect", Text),
    _optional("arguments", JSON),
    _column("status", Text),
    _optional("result", JSON),
    _optional("position", Integer),  # the order in which the script got its answers
    _optional("finished_at", Instant),
    # Set while a large result is kept whole. Of a script's calls with one hash, one holds it.
    _optional("result_hash", Text),
    _optional("notice", Text),  # what its script is told beside the result
    sa.UniqueConstraint("owner", "script_id", "key"),
    _index("result_hash"),
    _index("owner", "run_id"),
)
model_calls = _numbered(
    "model_calls",
    _optional("turn", Text),
    _optional("run_id", Integer),
    _optional("agent_id", Integer),
    _optional("trigger_id", Text),
    _optional("chore", Text),  # for a call by the background model
    _column("model", Text),
    _column("input_tokens", Integer),
    _column("cached_tokens", Integer),
    _column("output_tokens", Integer),
    _optional("cost", Float),
    _index("owner", "turn"),
    _index("owner", "created_at"),
    _index("owner", "run_id"),
)
triggers = _table(
    "triggers",
    _key(),
    _optional("agent_id", Integer),
    _column("kind", Text),
    _column("payload", Text),
    _optional("title", Text),
    _optional("start", Text),
    _optional("rule", Text),
    _column("timezone", Text),
    _column("pinned", Boolean, default=False),
    _column("if_missed", Text, default="once"),
    _optional("when_mail", Text),
    _column("once", Boolean, default=False),
    _optional("unless_mail", Text),
    _optional("uid", Text),  # what it was imported from, so that importing again updates it
    _optional("imported", JSON),
    _column("generation", Integer, default=0),
    _column("failures", Integer, default=0),
    _optional("last_due", Instant),
    _optional("then_at", Instant),  # what `next_trigger` goes back to after "run now"
    _optional("advanced_at", Instant),
    _column("status", Text),
    _optional("next_trigger", Instant),
    _column("revision", Text),
    _index("next_trigger"),
    _index("owner", "next_trigger"),
    _index("owner", "status"),
    _index("owner", "uid"),
    _index("owner", "when_mail"),
)
firings = _numbered(
    "firings",
    _column("trigger_id", Text),
    _column("due", Instant),
    _column("outcome", Text),
    _optional("run_id", Integer),
    _index("owner", "trigger_id", "id"),
)
mail_matches = _numbered(  # mail that has set a task off, and waits to be handed to it
    "mail_matches",
    _column("trigger_id", Text),
    _column("mail_id", Text),
    _column("due_at", Instant),
    _index("due_at"),
    _index("owner", "trigger_id"),
)
approvals = _table(
    "approvals",
    _key(),
    _column("entry_id", Integer),  # where in the conversation the card stands
    _column("tool", Text),
    _column("arguments", JSON),
    _column("digest", Text),
    _column("details", JSON),
    _column("status", Text),
    _optional("comment", Text),
    _optional("expires_at", Instant),
    _optional("run_id", Integer),
    _optional("script_id", Text),  # the script that waits; none waits for a draft
    _optional("call_key", Text),
    _optional("token_id", Text),  # of the program that asked, if one did
    _index("expires_at"),
    _index("owner", "status"),
    _index("owner", "run_id"),
    _index("owner", "script_id"),
)
connections = _numbered(
    "connections",
    _column("kind", Text),
    _column("name", Text),
    _column("status", Text),
    _optional("remote_id", Text),  # Composio's
    _column("details", JSON),
    _optional("cursor", Text),  # how far the inbox has been watched
    _optional("due_at", Instant),
    sa.UniqueConstraint("owner", "kind", "name"),
    _index("due_at"),
)
connection_attempts = _table(
    "connection_attempts", _key(), _column("kind", Text), _column("remote_id", Text)
)
arrivals = _numbered(
    "arrivals",
    _column("message_id", Text),
    _optional("pending", JSON),  # what the model is shown, until it has judged it
    _optional("due_at", Instant),
    sa.UniqueConstraint("owner", "message_id"),
    _index("due_at"),
    _index("owner", "created_at"),
)
intents = _table(  # what remains to be done about a write to a mailbox
    "intents",
    _column("id", Text),
    _column("kind", Text),
    _column("details", JSON),
    _optional("raw", sa.LargeBinary),  # a mail that has left, until it is filed in Sent
    _column("attempts", Integer),
    _optional("due_at", Instant),
    sa.PrimaryKeyConstraint("owner", "id"),
    _index("due_at"),
)
channels = _numbered(
    "channels",
    _column("kind", Text),
    _column("name", Text),
    _optional("token_id", Text),  # the sign-in that a browser's subscription ends with
)
deliveries = _numbered(
    "deliveries",
    _column("channel_id", Integer),
    _column("entry_id", Integer),
    _column("status", Text),
    _column("attempts", Integer, default=0),
    _optional("error", Text),
    _optional("due_at", Instant),
    _index("due_at"),
    _index("owner", "channel_id", "id"),
)
vectors = _table("vectors", _key(Integer), _column("data", sa.LargeBinary))  # by log entry
summaries = _numbered(
    "summaries",
    _optional("agent_id", Integer),
    _column("text", Text),
    _column("through", Integer),  # the last log entry that it covers
    _index("owner", "agent_id"),
)
facts = _numbered(
    "facts",
    _column("text", Text),
    _column("source", Text),  # said, confirmed or written
    _optional("entry_id", Integer),  # the message that it came from
)
sources = _table(
    "sources",
    _key(),
    _column("name", Text),
    _column("kind", Text),
    _column("location", Text),
    _column("options", JSON),
    _column("named", JSON),  # addresses that the owner gave, whose origins may be private
    _column("status", Text),  # ready or needs_sign_in
    _column("about", JSON),  # what its description said, besides its tools
    _optional("problem", Text),  # why the last refresh failed
    _column("revision", Text),
    _column("tool_count", Integer, default=0),
    _column("word_count", Integer, default=0),
    sa.UniqueConstraint("owner", "name"),
)
source_parts = _table(  # what is too large to read with every source
    "source_parts",
    _column("source_id", Text),
    _column("name", Text),
    _column("value", JSON),
    sa.PrimaryKeyConstraint("owner", "source_id", "name"),
)
source_tools = _table(
    "source_tools",
    _column("source_id", Text),
    _column("number", Integer),
    _column("name", Text),
    _column("description", Text),
    _column("effect", Text),
    _column("input", JSON),
    _column("output", JSON),
    _column("binding", JSON),
    sa.PrimaryKeyConstraint("owner", "source_id", "number"),
    sa.UniqueConstraint("owner", "source_id", "name"),
)
source_terms = _table(
    "source_terms",
    _column("term", Text),
    _column("source_id", Text),
    _column("postings", JSON),
    sa.PrimaryKeyConstraint("owner", "term", "source_id"),
    _index("owner", "source_id"),
)
policies = _numbered(
    "policies",
    _column("action", Text),
    _column("tool", Text),
    _optional("effect", Text),
    _column("conditions", JSON),
    _optional("source_ids", JSON),  # the sources that bore its name when an "allow" was given
    _index("owner"),
)
addresses = _table(  # web addresses that no model made up
    "addresses",
    _column("hash", Text),
    _column("is_approved", Boolean),  # for fetching; any other was only quoted from outside
    sa.PrimaryKeyConstraint("owner", "hash"),
    _index("owner", "created_at"),
)
tokens = _table(
    "tokens",
    _key(),
    _column("name", Text),
    _column("hash", Text),
    _column("rights", JSON),
    _optional("expires_at", Instant),
    _optional("used_at", Instant),
    _optional("made_by", Text),  # the person who made a sign-in link
    sa.UniqueConstraint("hash"),
)
restarts = _table(  # of jobs that were under way when their process died
    "restarts",
    _key(),  # the workflow's
    _column("deaths", Integer),  # since it last made progress
    _column("progress", Integer),
)
leases = _table(
    "leases",
    _column("name", Text),
    _column("holder", Text),
    _column("until", Instant),
    sa.PrimaryKeyConstraint("owner", "name"),
)
blobs = _table(  # the bytes of files and attachments, kept once
    "blobs",
    _column("hash", Text),
    _column("data", sa.LargeBinary),
    sa.PrimaryKeyConstraint("owner", "hash"),
)
files = _table(
    "files",
    _column("workspace", Integer),  # an agent's id, or 0 for scripts that have no agent
    _column("path", Text),
    _column("hash", Text),
    _column("size", Integer),
    _column("purpose", Text),
    _column("finished", Boolean),
    _optional("run_id", Integer),
    sa.PrimaryKeyConstraint("owner", "workspace", "path"),
    _index("owner", "hash"),
)
file_changes = _numbered(
    "file_changes",
    _column("workspace", Integer),
    _column("path", Text),
    _column("action", Text),
    _column("purpose", Text),
    _optional("run_id", Integer),
    _index("owner", "workspace", "id"),
)
file_versions = _numbered(  # what was deleted or replaced, kept for Undo
    "file_versions",
    _column("workspace", Integer),
    _column("path", Text),
    _column("hash", Text),
    _column("size", Integer),
    _column("purpose", Text),
    _column("finished", Boolean),
    _optional("replaced_by", Text),  # the hash of what took its place
    _index("owner", "workspace"),
    _index("owner", "hash"),
)
attachments = _table(
    "attachments",
    _key(),
    _column("name", Text),
    _column("type", Text),
    _column("hash", Text),
    _column("size", Integer),
    _optional("entry_id", Integer),  # null until its message is sent
    _optional("workspace", Integer),  # the one that shared it, whose quota it counts against
    _index("owner", "workspace"),
    _index("owner", "hash"),
    _index("owner", "entry_id"),
)
packages = _table(
    "packages",
    _column("name", Text),  # what a script imports
    _column("details", JSON),
    _optional("content", JSON),
    sa.PrimaryKeyConstraint("owner", "name"),
)
custom_tools = _table(
    "custom_tools",
    _column("name", Text),
    _column("version", Integer),
    _column("is_current", Boolean),
    _column("source", Text),
    _column("details", JSON),
    sa.PrimaryKeyConstraint("owner", "name", "version"),
)
skills = _table(
    "skills",
    _column("id", Text),
    _column("hash", Text),
    _column("manifest", JSON),
    _column("module", sa.LargeBinary),
    sa.PrimaryKeyConstraint("owner", "id"),
)
people = _table(  # this and the next two belong to the organization
    "people",
    _key(),  # the owner of their rows
    _column("name", Text),
    _column("role", Text),
    _column("status", Text),  # invited, active, leaving or removed
    _optional("email", Text),
    _optional("subject", Text),  # who they are to an OpenID provider or a host program
    sa.UniqueConstraint("owner", "subject"),
)
workspaces = _table("workspaces", _column("name", Text), sa.PrimaryKeyConstraint("owner", "name"))
audit = _numbered(
    "audit", _column("person_id", Text), _column("person", Text), _column("text", Text)
)
memberships = _table(
    "memberships",
    _column("scope", Text),  # the owner of a workspace's rows, or of a remote scope's
    sa.PrimaryKeyConstraint("owner", "scope"),
)
nodes = _table(  # the processes that share a Postgres
    "nodes", _key(), _column("role", Text), _column("seen_at", Instant)
)
