"""Encodes a request's body as bytes, with its media type."""

import re
import secrets
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, quote_plus

from gofer.services.base.text import jsontext, media_types
from gofer.services.extensions.sources.documents import mapping
from gofer.services.extensions.sources.openapi import styles
from gofer.services.extensions.sources.payloads import content, header, is_json

OCTETS = "application/octet-stream"
Part = tuple[dict[str, str], bytes]


def encoded(how: dict[str, Any], value: Any) -> tuple[str, bytes]:
    if how["as"] == "json":
        return how["type"], jsontext.dumps(value).encode()
    if how["as"] == "raw":
        stated = "" if "*" in how["type"] else how["type"]
        return media_type(value, "body", stated), content(value, "body")
    given = [(name, item, how["fields"].get(name, {})) for name, item in value.items()]
    given = [field for field in given if field[1] is not None]
    if how["as"] == "form":
        found = [pair for field in given for pair in _pairs(*field)]
        return how["type"], "&".join(f"{key}={item}" for key, item in found).encode()
    return multipart(how["type"], [part for field in given for part in _parts(*field)])


def multipart(media: str, parts: list[Part]) -> tuple[str, bytes]:
    boundary, body = secrets.token_hex(16), bytearray()
    for headers, data in parts:
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        body += f"--{boundary}\r\n{lines}\r\n".encode() + data + b"\r\n"
    return f"{media}; boundary={boundary}", bytes(body + f"--{boundary}--\r\n".encode())


def media_type(file: Any, field: str, stated: str = "") -> str:
    about = mapping(file)
    guess = media_types.of_name(about.get("name", ""))
    plain = OCTETS if "base64" in about else "text/plain; charset=utf-8"
    return header(about.get("type") or stated or guess or plain, f"{field}.type")


def _pairs(name: str, value: Any, how: dict[str, Any]) -> list[tuple[str, str]]:
    as_json = is_json(how.get("contentType", ""))
    return styles.pairs(name, value, how | {"json": as_json}, quote_plus)


def _parts(name: str, value: Any, how: dict[str, Any]) -> Iterator[Part]:
    stated = how.get("contentType", "")
    stated = "" if re.search(r"[*,]", stated) else stated
    if not how.get("file") and how.keys() & {"style", "explode"}:
        for key, text in styles.pairs(name, value, how, str):
            yield _disposition(key), text.encode()
        return
    is_list = isinstance(value, list) and (how.get("file") or not is_json(stated))
    for item in value if is_list else [value]:
        if how.get("file") and mapping(item).keys() & {"base64", "text", "name"}:
            media = {"Content-Type": media_type(item, f"body.{name}", stated)}
            yield (
                _disposition(name, item.get("name") or name) | media,
                content(item, f"body.{name}"),
            )
        else:
            kind = stated or ("application/json" if isinstance(item, dict | list) else "")
            media = {"Content-Type": header(kind, f"body.{name}")} if kind else {}
            yield _disposition(name) | media, styles.text(item).encode()


def _disposition(name: str, file: str | None = None) -> dict[str, str]:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: quote(found[0]), text) + '"'

    more = f"; filename={quoted(file)}" if file else ""
    return {"Content-Disposition": f"form-data; name={quoted(name)}{more}"}
