"""Converts the RTF body of a winmail.dat, leaving out the words that Outlook does not show."""

import re

_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_HTML_TAG = re.compile(r"\{\\\*\\htmltag\d* ?")
_WRITES = {"u", "par", "line", "tab", "bullet", "emdash", "endash"}  # These words stand for text.


def converted(data: bytes) -> tuple[str, str]:
    """The body and its media type. Outlook may have wrapped a mail's HTML in the RTF."""
    from striprtf.striprtf import rtf_to_text

    source = data.decode("latin-1")
    is_html = "\\fromhtml" in source[:200]
    source = _without_hidden(_HTML_TAG.sub(r"{\\htmlrtf0 ", source) if is_html else source)
    text: str = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    return text.strip("\0\n "), "text/html" if is_html else "text/plain"


def _without_hidden(source: str) -> str:
    r"""Drops hidden text (`\v`), and text that only stands in for some HTML (`\htmlrtf`).

    Each of the two lasts until it is switched off or its group ends.
    """
    groups, kept = [frozenset[str]()], []
    for token in _TOKEN.finditer(source):
        word, is_text = token[1], token[0] not in ("{", "}", "\\*")
        if token[0] == "{":
            groups.append(groups[-1])
        elif token[0] == "}" and len(groups) > 1:
            groups.pop()
        elif word in ("v", "htmlrtf"):
            groups[-1] = groups[-1] - {word} if token[2] == "0" else groups[-1] | {word}
        elif word == "plain":
            groups[-1] -= {"v"}
        if not (groups[-1] and (word in _WRITES if word else is_text)):
            kept.append(token[0])
    return "".join(kept)
