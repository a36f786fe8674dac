"""Bytes as text, however an editor or a mail program saved them. Every line ends in LF."""

import codecs
import re
from contextlib import suppress

from services.errors import GoferError
from services.text.jsontext import well_formed

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What mail programs mean by these labels.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "ks_c_5601-1987": "cp949"}
_OFTEN_WRONG = ("us-ascii", "iso-8859-1", "windows-1252")
_RUN = re.compile(rb"(?:[\x81-\x9f][\x40-\xfc]){2,}|[\x80-\xff]{3,}")  # the first is Shift JIS


def decode(data: bytes, name: str) -> str:
    text = lenient(data)
    if "\0" in text:
        raise GoferError("not_text", f"{name} is not a text file.", fix="Save it as UTF-8.")
    return text


def lenient(data: bytes, declared: str | None = None) -> str:
    declared = (declared or "").lower()
    marked = [encoding for mark, encoding in _MARKS.items() if data.startswith(mark)]
    stated = [] if declared in ("", *_OFTEN_WRONG) else [_WIDER.get(declared, declared)]
    for encoding in [*marked, *stated, *([] if b"\0" in data[:2] else ["utf-8"])]:
        with suppress(ValueError, LookupError):
            return _with_line_feeds(data.decode(encoding))
    return _with_line_feeds(data.decode(_guess(data, declared), errors="replace"))


def _guess(data: bytes, declared: str) -> str:
    sample = data[:20_000]
    if b"\xc3" in sample and declared == "utf-8":
        return "utf-8"  # with a stray byte
    mostly_ascii = sum(byte > 127 or not byte for byte in sample) < len(sample) / 4
    # Accents stand alone, and another script comes in runs, however many figures surround it.
    in_runs = sum(map(len, _RUN.findall(sample)))
    is_latin = in_runs < max(20, sum(byte > 127 for byte in sample) / 3)
    if (mostly_ascii and is_latin) or declared in _OFTEN_WRONG[1:]:
        return "cp1252"  # detection is unreliable for a few accents
    if re.search(rb"(?:[\x82\x83][\x40-\xf1]){3}", sample):
        return "cp932"  # kana, which detection takes for Korean when there are few
    if mostly_ascii:
        words = re.split(rb"[\x00-\x2f:;]", sample)[:-1]  # the last may be cut in a letter
        data = b" ".join(word for word in words if not word.isascii()) or data
    import charset_normalizer

    best = charset_normalizer.from_bytes(data).best()
    return best.encoding if best else "cp1252"


def _with_line_feeds(text: str) -> str:
    return well_formed(text).replace("\r\n", "\n").replace("\r", "\n")
