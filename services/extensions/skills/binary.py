"""Reads the few parts of the Wasm binary format that Gofer needs before compiling a module."""

from collections.abc import Iterator

from gofer.services.base.errors import GoferError

HEADER = b"\0asm\1\0\0\0"
MAX_BYTES = 25_000_000
MAX_SECTIONS = 1000
CUSTOM, CODE = 0, 10


def invalid(why: str) -> GoferError:
    return GoferError("invalid_module", f"That is an invalid module: {why.removesuffix('.')}.")


def check(module: bytes) -> None:
    if not module:
        raise GoferError("no_wasm", "No Wasm bytes were given: the module is empty.")
    if len(module) > MAX_BYTES:
        raise GoferError("limit", f"The module is over the size limit of {MAX_BYTES // 10**6} MB.")
    if not module.startswith(HEADER):
        raise invalid("it is not a binary Wasm module. Build it for WASI preview 1")


def custom_section(module: bytes, name: str) -> bytes | None:
    for kind, body in _sections(module):
        if kind == CUSTOM:
            length, at = _number(body, 0)
            if body[at : at + length] == name.encode():
                return body[at + length :]
    return None


def without_function_bodies(module: bytes) -> bytes:
    """Empties a module's functions. It keeps its imports and exports, and compiles quickly."""
    parts = [HEADER]
    for kind, body in _sections(module):
        if kind == CODE:
            count, at = _number(body, 0)
            # Each body declares no locals, and holds only `unreachable` and `end`.
            kept = body[:at] + b"\3\0\0\x0b" * count
        else:
            kept = body
        size = [len(kept) >> shift & 0x7F | 0x80 * (shift < 28) for shift in range(0, 35, 7)]
        parts += [bytes([kind, *size]), kept] if kind != CUSTOM else []
    return b"".join(parts)


def _sections(module: bytes) -> Iterator[tuple[int, bytes]]:
    at = len(HEADER)
    for _ in range(MAX_SECTIONS):
        if at == len(module):
            return
        size, start = _number(module, at + 1)
        if start + size > len(module):
            raise invalid("it is cut short")
        yield module[at], module[start : start + size]
        at = start + size
    raise invalid("it has too many sections")


def _number(data: bytes, at: int) -> tuple[int, int]:
    """Reads an unsigned LEB128 number, and returns it with the position at which it ends."""
    value = 0
    for place, byte in enumerate(data[at : at + 5]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise invalid("it is cut short")
