"""Which days a rule allows, and which periods it visits. A day is its `date.toordinal`."""

from calendar import isleap
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache, lru_cache
from itertools import accumulate, pairwise

from services.triggers.recurrence.rules import Rule


def new_year(year: int) -> int:
    """Unlike `date`, this knows the years after 9999, which a last week may reach into."""
    past = year - 1
    return past * 365 + past // 4 - past // 100 + past // 400 + 1


def days_of(year: int) -> range:
    return range(new_year(year), new_year(year + 1))


def pick(items: Sequence[int], positions: Iterable[int]) -> list[int]:
    """The items at positions counted from 1, or from -1 at the end."""
    return [items[nth - (nth > 0)] for nth in positions if abs(nth) <= len(items)]


def allowed_days(rule: Rule, year: int) -> set[int]:
    """The days of a year that pass every BY part."""
    twin = _year_shaped(_shape(year))
    shift = new_year(year) - new_year(twin)
    return {day + shift for day in _allowed_days(rule, twin)}


def _shape(year: int) -> tuple[int, ...]:
    """Years of one shape have the same calendar, so a search through centuries needs only 28."""
    return new_year(year) % 7, isleap(year - 1), isleap(year), isleap(year + 1)


@cache
def _year_shaped(shape: tuple[int, ...]) -> int:
    return next(year for year in range(2000, 2400) if _shape(year) == shape)


@lru_cache(maxsize=128)
def _allowed_days(rule: Rule, year: int) -> set[int]:
    whole, months = days_of(year), _months(year)
    days = set(whole)
    if rule.bymonth:
        days &= {day for month in rule.bymonth for day in months[month - 1]}
    if rule.bymonthday:
        days &= {day for month in months for day in pick(month, rule.bymonthday)}
    if rule.byyearday:
        days &= set(pick(whole, rule.byyearday))
    if rule.byweekno:
        numberings = (_weeks(near, rule.wkst) for near in (year - 1, year, year + 1))
        firsts = [first for weeks in numberings for first in pick(weeks, rule.byweekno)]
        days &= {day for first in firsts for day in range(first, first + 7)}
    if rule.byday:
        named: set[int] = set()
        for nth, weekday in rule.byday:
            for span in months if nth and rule.counts_weekdays_by_month else [whole]:
                every = span[(weekday + 1 - span.start) % 7 :: 7]
                named.update(pick(every, [nth]) if nth else every)
        days &= named
    return days


def periods(rule: Rule, start: date, year: int) -> list[range]:
    """The weeks, months or year that touch `year` and that INTERVAL does not skip."""
    whole = days_of(year)
    if rule.freq == "YEARLY":
        first, spans = year - start.year, [whole]
    elif rule.freq == "MONTHLY":
        first, spans = (year - start.year) * 12 + 1 - start.month, _months(year)
    else:
        opening = _week_start(whole.start, rule.wkst)
        first = (opening - _week_start(start.toordinal(), rule.wkst)) // 7
        spans = [range(day, day + 7) for day in range(opening, whole.stop, 7)]
    return spans[-first % rule.interval :: rule.interval]


@lru_cache(maxsize=64)
def _months(year: int) -> list[range]:
    lengths = (31, 28 + isleap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
    return [range(*ends) for ends in pairwise(accumulate(lengths, initial=new_year(year)))]


def _week_start(day: int, wkst: int) -> int:
    return day - (day - 1 - wkst) % 7


def _weeks(year: int, wkst: int) -> range:
    """The first day of each numbered week. Week 1 is the one that holds 4 January."""
    return range(
        _week_start(new_year(year) + 3, wkst), _week_start(new_year(year + 1) + 3, wkst), 7
    )
