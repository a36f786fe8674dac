"""Tokens for programs. Each has limited rights, and only its hash is kept."""

import hashlib
import secrets
from collections.abc import Collection
from typing import Any, Literal

from services.errors import GoferError
from services.storage import Database, Row, Tx, new_id
from services.storage.tables import tokens

Right = Literal["tools"]
PREFIX = "gofer_"


def issue(tx: Tx, name: str, rights: Collection[Right]) -> dict[str, Any]:
    """The only time that the token itself is seen."""
    token = PREFIX + secrets.token_urlsafe()
    row = tx.insert(tokens, id=new_id(), name=name, hash=_hash(token), rights=sorted(rights))
    tx.emit("changed", what="tokens")
    return view(row) | {"token": token}


async def find(db: Database, token: str) -> Row | None:
    return await db.find(tokens.c.hash, _hash(token)) if token.startswith(PREFIX) else None


def listed(tx: Tx) -> list[dict[str, Any]]:
    return list(map(view, tx.all(tokens, order=tokens.c.created_at)))


def revoke(tx: Tx, token_id: str) -> None:
    if not tx.delete(tokens, id=token_id):
        raise GoferError("not_found", "There is no such token.")
    tx.emit("changed", what="tokens")


def view(row: Row) -> dict[str, Any]:
    made = row.created_at.isoformat()
    return {"id": row.id, "name": row.name, "rights": row.rights, "created_at": made}


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
