"""Reads a package's archive in memory. Nothing is unpacked, so its paths name no real file."""

import base64
import hashlib
import io
import tarfile
import zlib

from gofer.services.base.errors import GoferError

_KEPT = (".js", ".cjs", ".mjs", ".json", ".d.ts", ".d.cts", ".d.mts")


def verified(data: bytes, integrity: str) -> bool:
    digest = base64.b64encode(hashlib.sha512(data).digest()).decode()
    return f"sha512-{digest}" in integrity.split()


def read(data: bytes, room: int) -> tuple[dict[str, str], int]:
    """The code and types by path, and the size unpacked. Links are left out."""
    files = {}
    try:
        plain = zlib.decompressobj(wbits=31).decompress(data, room + 1)
        if len(plain) > room:
            raise GoferError("too_large", "It is too large once unpacked.")
        with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as archive:
            for member in archive:
                parts = [part for part in member.name.split("/")[1:] if part not in ("", ".")]
                is_plain = member.isreg() and not member.issparse()
                is_own = not {"..", "node_modules"} & set(parts)
                if is_plain and is_own and member.name.endswith(_KEPT):
                    content = plain[member.offset_data : member.offset_data + member.size]
                    files["/".join(parts)] = content.decode("utf-8-sig", errors="replace")
    except (zlib.error, tarfile.TarError):
        raise GoferError("invalid_module", "An archive is damaged.") from None
    return files, len(plain)
