"""Recognises the row of totals under a table, which a script would otherwise count twice."""

import re
from contextlib import suppress

_LABEL = re.compile(
    r"((grand |sub-?)?total[seit]?|sum|(gesamt|zwischen)?summe|gesamt|totaal|somme|summa|suma|i alt"
    r"|razem|celkem|yhteensä|toplam|итого|всего|合計|合计|总计|합계)\s?:?",
    re.IGNORECASE,
)


def is_labelled(row: list[str]) -> bool:
    return any(_LABEL.fullmatch(cell) for cell in row if len(cell) < 20)


def sums_up(rows: list[list[str]], decimal_mark: str | None) -> bool:
    """Whether the last row is called a total, and one of its numbers is its column's sum."""
    if len(rows) < 3 or not is_labelled(rows[-1]):
        return False
    for n, cell in enumerate(rows[-1]):
        with suppress(ValueError):
            total = _number(cell, decimal_mark)
            values = [_number(row[n], decimal_mark) for row in rows[:-1] if any(row[n : n + 1])]
            # Each value may have been rounded, to the cent if they have decimals.
            leeway = 0.005 * (len(values) + 1) if decimal_mark else 0
            if len(values) > 1 and abs(sum(values) - total) <= leeway + abs(total) * 1e-9:
                return True
    return False


def _number(cell: str, decimal_mark: str | None) -> float:
    digits = re.sub(f"[^0-9{decimal_mark or '.'}]", "", cell).replace(",", ".")
    return -float(digits) if re.search("[-−(]", cell) else float(digits)
