"""Takes out of an error what only a program or a model can use: ids, paths and Python's values."""

import re

_ID = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{12,}\b|\b\d+~\S")
_JARGON = re.compile(
    r"""\btools\.\w | \b[a-z][\w-]*\.[a-z]+[A-Z]\w*\b(?![.@]\w) | \w\.\* | \s×\d
    | \w\.\w+\ (was\ not\ called|has\ not\ run) | (approve|during)\ \S+\.\w
    | (?<![\w./@-])(body|query|arguments|input)\.\w | `\w+`
    | \b[A-Z]\w+(Error|Exception)\b | \bTraceback\b | <class\b | \[Errno\b | [\[{]\s*["“]
    | \b[Tt]he\ person\b""",
    re.VERBOSE,
)
_REPR = re.compile(r"""(?<![\w'])b?'((?:[^'\n]|(?<=\w)'(?=\w))*+)'(?!\w)""")
_FILE_NAME = re.compile(
    r"(?<![^\s(“])[^\s(“]+?\.(csv|tsv|txt|md|ics|pdf|json|ya?ml|html?|xlsx?|docx?|zip|png|jpe?g)\b",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r"“[^“”]*”")
_FAILED_CALL = re.compile(r"\btools\S+ failed \(\w+\): ")
# This matches the indented lines of a stack trace or of quoted code.
_STACK = re.compile(r"^\s+.*$", re.MULTILINE)
_SENTENCE = re.compile(r"(?:“[^“”]*”|\([^()]*\)|[^.!?\n]|[.!?](?=\S))++[.!?]?")
MAX_CHARS = 4000


def is_in(text: str) -> bool:
    """Whether the text holds jargon.

    File names and quotations are the person's own words, so they do not count, unless a quotation
    is an id.
    """
    text = _FILE_NAME.sub("a file", text)
    return bool(_ID.search(text) or _JARGON.search(_QUOTATION.sub("“”", text)))


def removed(text: str) -> str:
    """Returns only the sentences that a person can read, which may be none."""
    text = _REPR.sub(r"“\1”", _FAILED_CALL.sub("", text[:MAX_CHARS]))
    if not is_in(text):
        return text
    text = re.sub(r" ?\([^()]*\)", lambda found: "" if is_in(found[0]) else found[0], text)
    sentences = (one.strip() for one in _SENTENCE.findall(_STACK.sub("", text)))
    return " ".join(one for one in sentences if one and not is_in(one))
