"""Patterns in which only `*` is special, and case does not count."""

import fnmatch
import re


def matches(pattern: str, text: str) -> bool:
    return fnmatch.fnmatchcase(text.casefold(), re.sub(r"[?[]", r"[\g<0>]", pattern.casefold()))
