"""Decodes bytes into text. Guessing an encoding is left to the `chardet` library."""

from contextlib import suppress
from dataclasses import dataclass

import webencodings

from gofer.services.base.errors import GoferError
from gofer.services.base.text.jsontext import well_formed

_NO_LABEL = ("", "us-ascii")  # Mail programs write "us-ascii" when they don't know.


@dataclass(frozen=True)
class Decoded:
    text: str  # Every line ends in LF.
    # This names the encoding, if neither a label nor the bytes made it certain.
    guessed: str | None = None


def read(data: bytes, label: str | None = None) -> Decoded:
    """Decodes by the label, or guesses if it is absent, unknown or does not fit the bytes."""
    if label and label.lower() not in _NO_LABEL:
        with suppress(ValueError, LookupError):
            return Decoded(_with_line_feeds(_labelled(data, label, "strict")))
    import chardet  # It is slow to import, and most text has a label.

    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        # chardet mistakes short Western files for this Baltic encoding.
        exclude_encodings=["cp1257"],
        max_bytes=len(data) or 1,
        compat_names=False,
    )
    name = found["encoding"] or "utf-8"
    text = _with_line_feeds(data.decode(name, errors="replace"))
    is_certain = name.startswith(("ascii", "utf")) and "\ufffd" not in text
    return Decoded(text, None if is_certain else name)


def read_as(data: bytes, encoding: str) -> Decoded:
    """Decodes in the encoding that a caller chose."""
    try:
        return Decoded(_with_line_feeds(_labelled(data, encoding, "replace")))
    except (LookupError, ValueError):
        fix = "Give one such as utf-8, windows-1250, macintosh or shift_jis."
        message = f"No encoding is named “{encoding[:40]}”."
        raise GoferError("invalid_arguments", message, fix=fix) from None


def checked(decoded: Decoded, name: str) -> Decoded:
    if "\0" in decoded.text:
        raise GoferError("not_text", f"{name} is not a text file.", fix="Save it as UTF-8.")
    return decoded


def decode(data: bytes, name: str) -> str:
    return checked(read(data), name).text


def lenient(data: bytes, label: str | None = None) -> str:
    return read(data, label).text


def _labelled(data: bytes, label: str, errors: str) -> str:
    """Decodes by an encoding's name in browsers, or else by its name in Python, such as cp437."""
    known = webencodings.lookup(label)
    if known is None or known.name == "replacement":
        return data.decode(label, errors)
    return str(webencodings.decode(data, known, errors)[0])


def _with_line_feeds(text: str) -> str:
    return well_formed(text).replace("\r\n", "\n").replace("\r", "\n")
