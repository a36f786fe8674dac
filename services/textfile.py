"""Text files as editors save them."""

import codecs

from services.errors import GoferError

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


def decode(data: bytes, name: str) -> str:
    """UTF-8, -16 or -32, with or without a mark, else Windows-1252. Every line ends in LF."""
    for encoding in _candidates(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise GoferError("not_text", f"{name} is not a text file.", fix="Save it as UTF-8.")


def _candidates(data: bytes) -> list[str]:
    if marked := [encoding for mark, encoding in _MARKS if data.startswith(mark)]:
        return marked
    even, odd = data[0:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) > 4 * min(even, odd) + min(len(data), 400) // 8:
        return ["utf-16-be" if even > odd else "utf-16-le"]
    return ["utf-8-sig", "cp1252"]
