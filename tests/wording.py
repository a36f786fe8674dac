"""What no message to a person may name. It is stricter than the filter that it checks."""

import re

FORBIDDEN = {
    "an id": r"\b(?=[a-f]*\d)[0-9a-f]{12,}\b|\b\d+~\w",
    "talk of ids": r"\b(?<!client )ids?\b|\bPolicy \d",
    "a tool path": r"\btools\.\w|\w\.\*"
    r"|\b(bank|calendar|files|triggers|mail|web)\.[a-zA-Z]+\b(?![.@]\w)",
    "a field": r"\b(body|query|path)\.\w|`\w+`"
    r"|\b(?!shift_jis)[a-z]{2,}(_[a-z]+|[A-Z][a-z]{2,})+\b(?![.@]\w|:[, ])",
    "a Python value": r"(?<!\w)b?'[^']+'(?!\w)|\b(True|False)\b|(?<!^)(?<![.:] )\bNone\b"
    r"|\w(Error|Exception)\b|[\[{]['\"]|<class",
    "words for the model": r"\b[Tt]he person\b",
}


def faults(text):
    """Text in quotation marks is the person's own, though an id is an id there too."""
    unquoted = re.sub("“[^”]*”", "“”", text)
    found = {
        kind: re.search(pattern, text if kind == "an id" else unquoted)
        for kind, pattern in FORBIDDEN.items()
    }
    return [f"{kind}, {match[0]!r}, in: {text}" for kind, match in found.items() if match]
