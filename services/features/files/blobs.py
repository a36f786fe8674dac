"""Stores the bytes of files and attachments, once each, for as long as something refers to them."""

import hashlib

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import attachments, blobs, file_versions, files

MAX_BYTES = 20_000_000


def keep(tx: Tx, data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise GoferError("too_large", f"A file may hold at most {MAX_BYTES // 10**6} MB.")
    digest = hashlib.sha256(data).hexdigest()
    if not tx.first(blobs, hash=digest, columns=[blobs.c.hash]):
        tx.insert_many(blobs, [{"hash": digest, "data": data}])
    return digest


def read(tx: Tx, digest: str) -> bytes:
    return bytes(tx.one(blobs, hash=digest).data)


def release(tx: Tx, digest: str) -> None:
    if not any(tx.first(table, hash=digest) for table in (files, attachments, file_versions)):
        tx.delete(blobs, hash=digest)
