"""Turns pydantic's validation errors into sentences about the fields of a form."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from gofer.services.base.text import fields

SHOWN = 3
_BY_TYPE = {
    "missing": "is missing",
    "extra_forbidden": "is not something that can be given here",
    "string_pattern_mismatch": "has a character that it may not have, or the wrong form",
    "json_invalid": "cannot be read",
}


def in_words(errors: Sequence[Mapping[str, Any]]) -> str:
    return " ".join(dict.fromkeys(map(_sentence, errors[:SHOWN])))


def _sentence(error: Mapping[str, Any]) -> str:
    # A location also holds the request's part, list positions, and the names of a union's types.
    names = [one for one in error["loc"] if isinstance(one, str) and re.fullmatch(r"[a-z]\w*", one)]
    names = [one for one in names if one not in ("body", "query", "path", "str", "int")]
    if error["loc"][:1] == ("path",):
        return "That is no longer there. Reload the page to see what is."
    subject = f"“{fields.in_words(names[-1][:60])}”" if names else "The request"
    if error["type"] == "value_error":
        return f"{subject}: {error['msg'].removeprefix('Value error, ').rstrip('.')}."
    if error["type"].endswith("too_short") and error.get("ctx", {}).get("min_length") == 1:
        return f"{subject} cannot be empty."
    if error["type"].endswith("_type") or not (wanted := re.search(" should (.*)", error["msg"])):
        return f"{subject} {_BY_TYPE.get(error['type'], 'has the wrong form')}."
    rule = re.sub(
        r"'([^']*)'",
        r"“\1”",
        re.sub(r", (unable|input|invalid|time) .*| after validation.*", "", wanted[1]),
    )
    return f"{subject} {_BY_TYPE.get(error['type'], f'must {rule}')}."
