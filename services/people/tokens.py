"""Tokens: a program's, a browser's, or a link's that works once. Only their hashes are kept."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any, Literal

from services.errors import GoferError
from services.storage import Database, Row, Tx, new_id
from services.storage.tables import tokens

Right = Literal["tools", "read", "chat", "approve", "metrics"]
SESSION, LINK = "session", "link"  # in place of rights
PREFIX = "gofer_"


def issue(
    tx: Tx, name: str, rights: Collection[str], lifetime: timedelta | None = None
) -> dict[str, Any]:
    """The only time that the token itself is seen."""
    token = PREFIX + secrets.token_urlsafe()
    tx.delete(tokens, tokens.c.expires_at <= tx.now)
    kept = dict(hash=_hash(token), rights=sorted(rights), expires_at=lifetime and tx.now + lifetime)
    row = tx.insert(tokens, id=new_id(), name=name, **kept)
    tx.emit("changed", what="tokens")
    return view(row) | {"token": token}


async def find(db: Database, token: str) -> Row | None:
    row = await db.find(tokens.c.hash, _hash(token)) if token.startswith(PREFIX) else None
    return row if row and (not row.expires_at or db.clock() < row.expires_at) else None


def listed(tx: Tx) -> list[dict[str, Any]]:
    rows = tx.all(tokens, order=tokens.c.created_at)
    return [view(row) for row in rows if row.rights not in ([SESSION], [LINK])]


def revoke(tx: Tx, token_id: str) -> None:
    if not tx.delete(tokens, id=token_id):
        raise GoferError("not_found", "There is no such token.")
    tx.emit("changed", what="tokens")


def view(row: Row) -> dict[str, Any]:
    made = row.created_at.isoformat()
    return {"id": row.id, "name": row.name, "rights": row.rights, "created_at": made}


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
