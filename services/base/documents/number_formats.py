"""Shows a number as a spreadsheet's format code does, such as `#,##0.00 "€"` or `0%`.

Two things differ on purpose. Dates are in ISO form, since 01/02/27 is ambiguous, and a negative
number always has a minus sign, where a sheet may use red or brackets.
"""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

# The codes that a file refers to by number alone. The currency of 5 to 8 is the reader's own.
BUILT_IN = (
    {1: "0", 2: "0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "0.0E+0"}
    | dict.fromkeys((3, 5, 6, 37, 38, 41, 42), "#,##0")
    | dict.fromkeys((4, 7, 8, 39, 40, 43, 44), "#,##0.00")
)
_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]?|[\\_*].|General|E[+-]0+|.', re.DOTALL | re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class _Format:
    before: str = ""
    after: str = ""
    whole: tuple[str, ...] = ()  # The places of the whole part, and any text between them.
    decimals: str = ""
    scale: int = 0  # The power of ten.
    is_grouped: bool = False
    is_scientific: bool = False
    is_date: bool = False


def plain(number: float) -> str:
    """Spreadsheets keep 15 digits, so 0.1 + 0.2 shows as 0.3."""
    rounded = f"{number + 0.0:.15g}"  # Adding zero drops the sign of a negative zero.
    return f"{Decimal(rounded):f}" if 1e-10 < abs(number) < 1e21 else rounded


def shown(number: float, code: str, grouped: bool = True) -> str:
    form = _parsed(code, is_negative=number < 0)
    if not math.isfinite(number) or form.is_date:
        return plain(number)
    if form.is_scientific:
        digits = f"{abs(number):.{len(form.decimals)}E}"
    elif form.whole or form.decimals:
        # Without its unit, a number that is shown in thousands would mislead.
        scale = form.scale if form.scale > 0 or form.after.strip() else 0
        digits = _digits(Decimal(f"{abs(number):.15g}").scaleb(scale), form, grouped)
    else:
        digits = plain(abs(number))
    sign = "-" if number < 0 and digits.strip("0.,") else ""
    return sign + f"{form.before}{digits}{form.after}".strip()


def is_for_dates(code: str) -> bool:
    return _parsed(code).is_date


def saved(text: str, code: str) -> str:
    """Shows a value as a chart saves it, where a date is a count of days."""
    try:
        if not is_for_dates(code):
            return shown(float(text), code)
        when = datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86400))
    except (ValueError, OverflowError):
        return text
    return str(when).removesuffix(" 00:00:00").removeprefix("1899-12-30 ")


def _digits(number: Decimal, form: _Format, grouped: bool) -> str:
    rounded = _ROUNDING.quantize(number, Decimal(1).scaleb(-len(form.decimals)))
    whole, _, fraction = f"{rounded:f}".partition(".")
    fraction = fraction.rstrip("0").ljust(len(form.decimals.rstrip("#?")), "0")
    whole = whole.zfill(form.whole.count("0"))
    if form.is_grouped:
        whole = f"{int(whole):,}" if grouped else whole
    elif not all(place in _DIGITS for place in form.whole):  # A phone number is one.
        left, pieces = list(whole), []
        for place in reversed(form.whole):
            pieces.append(place if place not in _DIGITS else left.pop() if left else "")
        whole = "".join([*left, *reversed(pieces)]).lstrip(" )-")
    return f"{whole}.{fraction}" if fraction else whole


@lru_cache(1000)
def _parsed(code: str, is_negative: bool = False) -> _Format:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    tokens = sections[0]
    # A negative number's own section may name it otherwise, as DR where the first says CR.
    if is_negative and len(sections) > 1 and _words(sections[1]) not in ("", _words(tokens)):
        own = [one for one in sections[1] if _literal(one).strip() not in ("-", "(", ")")]
        tokens = own if "0" in own and not _has_condition(tokens) else tokens
    places = [n for n, one in enumerate(tokens) if one in _DIGITS or one.lower() == "general"]
    if not places:
        return _Format(is_date=any(one.lower() in ("y", "m", "d", "h", "s") for one in tokens))
    # A fraction, or a choice of sections by the value, is left as the plain number.
    if "/" in tokens or _has_condition(tokens):
        return _Format()
    first = places[0] - (tokens[places[0] - 1 : places[0]] == ["."])
    middle, rest = tokens[first : places[-1] + 1], tokens[places[-1] + 1 :]
    point = middle.index(".") if "." in middle else len(middle)
    whole = [one for one in middle[:point] if one != "," and one.lower() != "general"]
    return _Format(
        before="".join(map(_literal, tokens[:first])),
        after="".join(_literal(one) for one in rest if one not in (",", ".")),
        whole=tuple(one if one in _DIGITS else _literal(one) for one in whole),
        decimals="".join(one for one in middle[point:] if one in _DIGITS),
        scale=2 * tokens.count("%") - 3 * rest.count(","),
        is_grouped="," in middle[:point],
        is_scientific=any(one[:2].upper() in ("E+", "E-") for one in rest),
    )


def _has_condition(tokens: list[str]) -> bool:
    return any(one.startswith(("[<", "[>", "[=")) for one in tokens)


def _words(tokens: list[str]) -> str:
    return "".join(filter(str.isalpha, "".join(map(_literal, tokens))))


def _literal(token: str) -> str:
    if token.startswith("[$"):  # This is a currency and a locale, as in [$€-407].
        return token[2:].rstrip("]").partition("-")[0]
    if token[0] in "[_*" or token[:2].upper() in ("E+", "E-"):
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')
