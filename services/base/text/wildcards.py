"""Matches patterns in which only `*` is special, ignoring case."""

import fnmatch
import re


def matches(pattern: str, text: str) -> bool:
    return fnmatch.fnmatchcase(text.casefold(), re.sub(r"[?[]", r"[\g<0>]", pattern.casefold()))
