"""A policy's condition on one argument: whether it can hold at all, and whether it holds."""

import operator
import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from gofer.services.base.text import jsontext
from gofer.services.base.text.wildcards import matches
from gofer.services.core.toolbox.arguments import Argument

_NUMBER = r"-?\d+(?:\.\d+)?"
_COMPARISON = re.compile(rf"([<>]=?)\s*({_NUMBER})")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_IN_WORDS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}
_ALMOST_COMPARISON = re.compile(
    r"[<>=≤≥≠]|!=|(over|under|above|below|(more|less) than) \W?\d", re.I
)
_SEVERAL = re.compile(r"\||, | or |@.*[,; ].*@", re.IGNORECASE)
_OTHER_SYNTAX = re.compile(r"""^(\^|\.\*|!|not )|\$$|\\|^(["'“]).*["'”]$""", re.IGNORECASE)
_MAIL_ADDRESS = re.compile(r"""(?<![^\s,;<>"()])[^\s,;<>"()@]++@[^\s,;<>"()]++""")
_WEB_ADDRESS = re.compile(
    r"""(?:(?P<scheme>https?)://)? (?P<user>[^/?\#\\\s]*@)? (?:www\.)?
    (?P<host>[\w*-]++(?:\.[\w*-]++)*+) \.? (?P<port>:\d++)? (?P<rest>[/?\#\\].*)?""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_DOMAIN = re.compile(r"[\w-]\.[^\W\d_]{2}")  # It matches `example.com`, and not `*.pdf` or `1.5`.
_NUMERIC = {"number", "integer"}
# It stands for the value at a path that leads through something other than an object.
UNREADABLE = object()


def misreading(pattern: str) -> str | None:
    """Why a pattern would not do what it seems to say, whichever argument it is for."""
    if not pattern:
        return "A condition needs a value to compare with."
    if _COMPARISON.fullmatch(pattern):
        return None
    if _ALMOST_COMPARISON.match(pattern):
        return (
            f"“{pattern}” is not a comparison. Write <, <=, > or >= and a plain number, such as "
            "> 1000, with no currency sign or separator. To match one value, write it alone."
        )
    if _SEVERAL.search(pattern):
        return f"“{pattern}” would match only that very text. Add a policy for each value."
    if re.fullmatch(r"@[\w-]+(\.[\w-]+)+", pattern):
        return f"“{pattern}” would match only that very text. For anyone there, write *{pattern}."
    if _OTHER_SYNTAX.search(pattern):
        return f"“{pattern}” would match only that very text: nothing but * has a meaning."
    return None


def mismatch(pattern: str, argument: Argument) -> str | None:
    """Why no value of this argument could fit a pattern that is sound in itself."""
    types, compares = set(argument.types), _COMPARISON.fullmatch(pattern)
    if not types or pattern == "*":
        return None
    if types == {"object"}:
        return "That argument is a group of others. Choose one of those."
    if argument.options and not any(_fits(pattern, value) for value in argument.options):
        values = ", ".join(map(_text, argument.options[:20]))
        return f"“{pattern}” matches none of the values that it can have: {values}."
    if types <= _NUMERIC and not compares and not re.fullmatch(_NUMBER, pattern):
        return f"That argument is a number, so “{pattern}” cannot match. Write 100, or > 100."
    if types == {"boolean"} and pattern.casefold() not in ("true", "false"):
        return f"That argument is true or false, so “{pattern}” cannot match."
    return None


def in_words(pattern: str) -> str:
    comparison = _COMPARISON.fullmatch(pattern.strip())
    return f"{_IN_WORDS[comparison[1]]} {comparison[2]}" if comparison else pattern


def is_comparison(pattern: str) -> bool:
    return _COMPARISON.fullmatch(pattern.strip()) is not None


def values_at(value: Any, path: str) -> Iterator[Any]:
    """The values at a path, through every item of any list on the way. None means left out."""
    if isinstance(value, list):
        for item in value:
            yield from values_at(item, path)
    elif not path or value is None:
        yield value
    elif isinstance(value, dict):
        # Many services read Amount as amount. A field's own name may also hold dots.
        steps = path.split(".")
        heads = {_folded(".".join(steps[:n])): n for n in range(1, len(steps) + 1)}
        named = [key for key in value if _folded(key) in heads]
        for key in named:
            yield from values_at(value[key], ".".join(steps[heads[_folded(key)] :]))
        if not named:
            yield None
    else:
        yield UNREADABLE


def holds(pattern: str, values: list[Any], *, allows: bool) -> bool:
    """An "allow" needs every value to fit. For any other rule, one that may fit is enough."""
    pattern = pattern.strip()
    parts = [part for value in values for part in _parts(pattern, value)]
    answers = [_fits(pattern, part, allows=allows) for part in parts]
    fits = [not allows if fit is None else fit for fit in answers]
    return bool(fits) and all(fits) if allows else any(fits)


def _parts(pattern: str, value: Any) -> list[Any]:
    """Picks the mail addresses out of a text, which may hold several, or one beside a name."""
    is_about_mail = "@" in pattern and "<" not in pattern and isinstance(value, str)
    return (is_about_mail and _MAIL_ADDRESS.findall(value)) or [value]


def _fits(pattern: str, value: Any, *, allows: bool = False) -> bool | None:
    """Whether a value fits a pattern, or None if that cannot be told."""
    if value is None:
        return False
    if value is UNREADABLE:
        return None
    if comparison := _COMPARISON.fullmatch(pattern):
        try:
            return bool(_COMPARE[comparison[1]](Decimal(_text(value)), Decimal(comparison[2])))
        except InvalidOperation:
            return None
    if type(value) in (int, float) and re.fullmatch(_NUMBER, pattern):
        return Decimal(pattern) == Decimal(str(value))
    return _fits_text(pattern, _text(value), allows=allows)


def _fits_text(pattern: str, text: str, *, allows: bool) -> bool:
    """Matches text by wildcards, and a site or a web address however it is spelled.

    For an "allow", a star in the host matches only within the host.
    For an "ask" or a "block", a site also covers its subdomains and its mail addresses.
    """
    wanted, given = _WEB_ADDRESS.fullmatch(pattern), _WEB_ADDRESS.fullmatch(text)
    if not wanted or wanted["user"] or not (wanted["scheme"] or _DOMAIN.search(wanted["host"])):
        return matches(pattern, text)
    if not allows:
        return matches(pattern, text) or bool(given and _is_within_site(wanted, given))
    if given and (given["scheme"] or "." in given["host"]):
        return _is_same_address(wanted, given)
    return "://" not in text and matches(pattern, text)


def _is_same_address(wanted: re.Match[str], given: re.Match[str]) -> bool:
    schemes = {one["scheme"].lower() for one in (wanted, given) if one["scheme"]}
    is_open = wanted[0].endswith("*") and not wanted["rest"]
    return (
        len(schemes) <= 1
        and not given["user"]
        and matches(wanted["host"], given["host"])
        and (is_open or wanted["port"] == given["port"])
        and (is_open or matches(wanted["rest"] or "/", given["rest"] or "/"))
    )


def _is_within_site(wanted: re.Match[str], given: re.Match[str]) -> bool:
    return (
        matches(f"*.{wanted['host']}", f".{given['host']}")
        and wanted["port"] in (None, given["port"])
        and (wanted["rest"] in (None, "/") or matches(wanted["rest"], given["rest"] or "/"))
    )


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value.strip() if isinstance(value, str) else jsontext.dumps(value)


def _folded(name: str) -> str:
    return name.casefold().replace("_", "")
