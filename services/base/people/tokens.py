"""Tokens for programs, browsers and one-time sign-in links. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, Literal

from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage import Database, Tx, new_id
from gofer.services.base.storage.tables import Token, tokens

Right = Literal["tools", "read", "chat", "approve", "metrics"]
# A browser's or a link's token holds one of these in place of rights.
SESSION, LINK = "session", "link"
PREFIX = "gofer_"
REVOKED = "Stopped, since the token that asked for it was revoked. What it had done stands."
# A use is recorded only this often, so that not every request is a write.
USE_PRECISION = timedelta(minutes=5)


class TokenView(JsonShape):
    id: str
    name: str
    rights: list[str]
    created_at: str
    used_at: str | None


class IssuedToken(TokenView):
    token: str


def issue(
    tx: Tx,
    /,
    name: str,
    rights: Collection[str],
    lifetime: timedelta | None = None,
    *,
    used_at: datetime | None = None,
    made_by: str | None = None,
) -> IssuedToken:
    """Makes a token. The result is the only place where the token itself ever appears."""
    token = PREFIX + secrets.token_urlsafe()
    row = tx.insert(
        tokens,
        id=new_id(),
        name=name,
        hash=_hash(token),
        rights=sorted(rights),
        expires_at=tx.now + lifetime if lifetime else None,
        used_at=used_at,
        made_by=made_by,
    )
    tx.emit("changed", what="tokens")
    return {**view(row), "token": token}


async def find(db: Database, token: str) -> Token | None:
    row = await db.find(tokens, tokens.c.hash == _hash(token)) if token.startswith(PREFIX) else None
    return row if row and (not row.expires_at or db.clock() < row.expires_at) else None


def listed(tx: Tx) -> list[TokenView]:
    rows = tx.all(tokens, order=tokens.c.created_at)
    return [view(row) for row in rows if is_program_token(row)]


def is_program_token(row: Token) -> bool:
    return row.rights not in ([SESSION], [LINK])


def exists(tx: Tx, token_id: str) -> bool:
    row = tx.first(tokens, id=token_id)
    return row is not None and (not row.expires_at or tx.now < row.expires_at)


def note_use(tx: Tx, /, token_id: str, **more: Any) -> None:
    tx.update(tokens, {"used_at": tx.now, **more}, id=token_id)


def view(row: Token) -> TokenView:
    return {
        "id": row.id,
        "name": row.name,
        "rights": row.rights,
        "created_at": row.created_at.isoformat(),
        "used_at": row.used_at.isoformat() if row.used_at else None,
    }


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
