"""npm's version ranges."""

import operator
import re
from collections.abc import Iterable

EXACT = r"(\d{1,15})\.(\d{1,15})\.(\d{1,15})(-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?"
_PART = r"(\d{1,15}|[xX*])"
_BOUND = re.compile(
    rf"(\^|~>?|[<>]=?|=|)v?{_PART}(?:\.{_PART})?(?:\.{_PART})?(-[\w.-]+)?(?:\+[\w.-]+)?", re.ASCII
)
_COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def best(versions: Iterable[str], wanted: str) -> str | None:
    """The highest in the range. A pre-release counts only if the range names that very one."""
    choices = [_bounds(choice) for choice in wanted.split("||")]
    found = []
    for version in versions:
        if parts := re.fullmatch(EXACT, version):
            numbers = tuple(map(int, parts.groups()[:3]))
            fits = any(all(_holds(numbers, bound) for bound in bounds) for bounds in choices)
            if fits and (not parts[4] or version in re.split(r"[\s|^~<>=]+", wanted)):
                found.append((numbers, not parts[4], version))
    return max(found)[2] if found else None


def _bounds(choice: str) -> list[str]:
    choice = re.sub(r"^\s*(\S+) - (\S+)\s*$", r">=\1 <=\2", choice)
    return re.sub(r"([<>=~^])\s+", r"\1", choice).split()


def _holds(version: tuple[int, ...], bound: str) -> bool:
    if not (parts := _BOUND.fullmatch(bound)):
        return False
    sign, given = parts[1], tuple(int(p) for p in parts.groups()[1:4] if p and p.isdigit())
    if sign in _COMPARE:
        return bool(_COMPARE[sign](version[: len(given)], given))
    fixed = len(given)
    if sign == "^":
        fixed = next((place + 1 for place, number in enumerate(given) if number), fixed)
    elif sign.startswith("~"):
        fixed = min(fixed, 2)
    return version[:fixed] == given[:fixed] and version >= given
