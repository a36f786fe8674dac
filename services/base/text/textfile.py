"""Decodes bytes into text: by `webencodings` if they have a label, and otherwise by `chardet`."""

import codecs
from contextlib import suppress
from dataclasses import dataclass

import webencodings

from gofer.services.base.errors import GoferError
from gofer.services.base.text.jsontext import well_formed

# Browsers decode these two with more characters than Python's codecs of the same name have.
_WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}
# Mail programs write "us-ascii" when they don't know. The rest are codecs but not encodings.
_NO_ENCODING = ("ascii", "idna", "punycode", "raw-unicode-escape", "unicode-escape")


@dataclass(frozen=True)
class Decoded:
    text: str
    # This names the encoding, if neither a label nor the bytes made it certain.
    guessed: str | None = None


def read(data: bytes, label: str | None = None) -> Decoded:
    """Decodes by the label, or by a guess if there is no known one. Line ends are left alone."""
    if encoding := _named(label or ""):
        return Decoded(well_formed(webencodings.decode(data, encoding)[0]))
    import chardet  # It is slow to import, and most text has a label.

    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["cp1257"],  # Short Western files are mistaken for this Baltic one.
        max_bytes=len(data) or 1,
        compat_names=False,
    )
    name = codecs.lookup(found["encoding"] or "utf-8").name
    text = well_formed(data.decode(name, errors="replace"))
    is_certain = name.startswith(("ascii", "utf")) and "\ufffd" not in text
    return Decoded(text, None if is_certain else name)


def read_as(data: bytes, encoding: str) -> Decoded:
    """Decodes in the encoding that a caller chose."""
    if not _named(encoding) and "ascii" not in encoding.lower():
        fix = "Give one such as utf-8, windows-1250, macintosh or shift_jis."
        raise GoferError("invalid_arguments", f"No encoding is named “{encoding[:40]}”.", fix=fix)
    return read(data, encoding)


def checked(decoded: Decoded, name: str) -> Decoded:
    if "\0" in decoded.text:
        raise GoferError("not_text", f"{name} is not a text file.", fix="Save it as UTF-8.")
    return decoded


def decode(data: bytes, name: str) -> str:
    return with_line_feeds(checked(read(data), name).text)


def lenient(data: bytes, label: str | None = None) -> str:
    return with_line_feeds(read(data, label).text)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _named(label: str) -> "webencodings.Encoding | None":
    """The encoding with this name in browsers, or else in Python, such as cp437."""
    with suppress(LookupError, ValueError):
        known = webencodings.lookup(label)
        if known and known.name != "replacement" and "ascii" not in label.lower():
            wider = _WIDER.get(known.name)
            return webencodings.Encoding(wider, codecs.lookup(wider)) if wider else known
        if (codec := codecs.lookup(label)).name not in _NO_ENCODING:
            "a".encode(label)  # This refuses the codecs that are not for text, such as zip.
            return webencodings.Encoding(codec.name, codec)
    return None
