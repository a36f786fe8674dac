"""Converts between HTTP bodies and the JSON values that scripts send and receive."""

import base64
import re
from contextlib import suppress
from email.message import Message
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import FetchResult
from gofer.services.base.text import jsontext, textfile
from gofer.services.core.toolbox.tool import Schema
from gofer.services.extensions.sources.documents import loose_json

EXCERPT = 600
BYTES: Schema = {
    "type": "object",
    "description": "The content of a file, as either `base64` or `text`.",
    "properties": {
        "base64": {"type": "string"},
        "text": {"type": "string"},
        "name": {"type": "string", "description": "The file's name."},
        "type": {"type": "string", "description": "Its media type."},
    },
    "additionalProperties": False,
}


def is_json(media: str) -> bool:
    return bool(re.search(r"[/+](x-)?json$", essence(media)))


def is_text(media: str) -> bool:
    return bool(re.search(r"^text/|[/+-](xml|yaml|ndjson|jsonl|javascript)$", essence(media)))


def essence(media: str) -> str:
    return media.partition(";")[0].strip().lower()


def argument_error(field: str, problem: str) -> GoferError:
    return GoferError("invalid_arguments", f"Nothing was sent: {field} {problem}.")


def content(value: Any, field: str) -> bytes:
    """Returns the bytes of a string, or of a value that fits the schema `BYTES`."""
    if isinstance(value, str):
        return value.encode()
    if ("text" in value) == ("base64" in value):
        raise argument_error(field, "needs either `base64` or `text`")
    if "text" in value:
        return str(value["text"]).encode()
    coded = "".join(value["base64"].split()).rstrip("=")
    try:
        return base64.b64decode(coded + "=" * (-len(coded) % 4), "-_", validate=True)
    except ValueError:
        raise argument_error(f"{field}.base64", "is not base64") from None


def header(value: str, field: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise argument_error(field, "goes in a header, so it must be one line of ASCII")
    return value.strip()


def failure(source: str, answer: FetchResult) -> GoferError:
    text = " ".join(textfile.lenient(answer.body[: EXCERPT * 4]).replace("\0", "").split())
    excerpt = f": {text[:EXCERPT]}{'…' * (len(text) > EXCERPT)}" if text else "."
    wait = answer.headers.get("retry-after", "")
    fix = f"It asks for a wait of {wait[:9]} seconds." if wait.isdecimal() else ""
    message = f"{source} answered with {answer.status}{excerpt}"
    return GoferError(f"http_{answer.status}", message, fix=fix)


def value_of(answer: FetchResult) -> Any:
    """Returns a response's JSON, or None if it has no body, or else its content as `BYTES`."""
    if not answer.body:
        return None
    media = answer.headers.get("content-type", "")
    is_mislabelled = essence(media) in ("", "text/plain", "text/html", "text/javascript")
    if is_json(media) or (is_mislabelled and answer.body.lstrip()[:1] in (b"{", b"[")):
        with suppress(ValueError, RecursionError):
            charset = _headers(answer).get_content_charset()
            return jsontext.cleaned(loose_json(textfile.lenient(answer.body, charset)))
    return bytes_of(answer)


def bytes_of(answer: FetchResult) -> dict[str, str]:
    headers, media = _headers(answer), essence(answer.headers.get("content-type", ""))
    about = {key: value for key, value in [("type", media), ("name", _name(headers))] if value}
    if is_text(media) or is_json(media) or not media:
        with suppress(ValueError, LookupError):
            text = answer.body.decode(headers.get_content_charset() or "utf-8")
            if "\0" not in text:
                return {"text": jsontext.well_formed(text), **about}
    return {"base64": base64.b64encode(answer.body).decode(), **about}


def _name(headers: Message) -> str:
    return jsontext.well_formed(headers.get_filename() or "")


def _headers(answer: FetchResult) -> Message:
    message = Message()
    for name in ("content-type", "content-disposition"):
        message[name] = answer.headers.get(name, "")
    return message
