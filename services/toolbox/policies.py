"""Whether a call runs, asks or is blocked, and why.

Within a scope a block always wins, a rule that names the tool comes before a pattern, and then
the strictest wins. Between scopes the strictest wins, so an inner one can only narrow: nor can it
lift the default for a source that an outer one shares.
"""

import fnmatch
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from types import SimpleNamespace
from typing import Any, Literal

from services.errors import GoferError
from services.people.scopes import PERSONAL, label
from services.storage import Row, Tx
from services.storage.tables import policies
from services.text import jsontext
from services.toolbox.tool import Effect, Tool

Action = Literal["allow", "ask", "block"]
MAX_RULES = 1000
_STRICTNESS = ("allow", "ask", "block")
_DEFAULTS: dict[Effect, tuple[Action, str]] = {
    "read": ("allow", "It only reads."),
    "write": ("allow", "It changes only your own things, and can be undone."),
    "send": ("ask", "It may reach others, spend, destroy or change Gofer’s set-up."),
}
_COMPARISON = re.compile(r"([<>]=?)\s*(-?\d+(?:\.\d+)?)")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class Verdict:
    action: Action
    reason: str
    rule: int | None = None
    offer: dict[str, str] | None = None  # the conditions of an "always allow" that would work
    standing: bool = False  # any approval takes up that offer


def judge(tx: Tx, tool: Tool, arguments: dict[str, Any]) -> Verdict:
    scopes, facts = in_view(tx), tool.facts(arguments)
    owners = [scope.owner for scope in tx.scopes()]
    home = owners.index(tool.home) if tool.home in owners else 0
    rule = deciding(scopes, tool, facts, home)
    if rule and rule.action == "block":
        return Verdict("block", _cited(rule), rule.id)
    if tool.always_asks:
        return Verdict("ask", "It needs your approval each time, whatever the policies say.")
    wish = SimpleNamespace(action="allow", tool=tool.path, effect=None, conditions={})
    then = deciding([[*scopes[0], wish], *scopes[1:]], tool, facts, home)
    offer: dict[str, str] | None = {} if then and then.action == "allow" else None
    if rule:
        return Verdict(rule.action, _cited(rule), rule.id, offer)
    if (tool.home or "").startswith("remote:"):
        return Verdict("allow", "It runs at another Gofer, whose policies decide.")
    if conditions := tool.asks_once(tx, arguments):
        reason = f"Approving also allows later calls where {_in_words(conditions)}."
        return Verdict("ask", reason, offer=conditions, standing=True)
    return Verdict(*_DEFAULTS[tool.effect], offer=offer)


def in_view(tx: Tx) -> list[list[Row]]:
    return [scope.all(policies, order=policies.c.id) for scope in tx.scopes()]


def deciding(
    scopes: list[list[Row]], tool: Tool, facts: dict[str, Any], home: int = 0
) -> Row | None:
    """The scopes are nearest first, and those before the tool's `home` cannot allow it."""

    def precedence(rule: Row) -> tuple[bool, bool, int]:
        return rule.action == "block", "*" not in rule.tool, _STRICTNESS.index(rule.action)

    matching = ([rule for rule in rules if _applies(rule, tool, facts)] for rules in scopes)
    own = [(place, max(rules, key=precedence)) for place, rules in enumerate(matching) if rules]
    answers = [rule for place, rule in own if place >= home or rule.action != "allow"]
    return max(answers, key=lambda rule: _STRICTNESS.index(rule.action), default=None)


def blocking(tx: Tx) -> list[Row]:
    """The rules that block a tool whatever its arguments, so that it is not offered."""
    rules = [rule for rules in in_view(tx) for rule in rules]
    return [rule for rule in rules if rule.action == "block" and not rule.conditions]


def covers(rule: Row, path: str, effect: str) -> bool:
    return rule.effect in (None, effect) and _fits(rule.tool, path)


def add(
    tx: Tx,
    action: Action,
    tool: str = "*",
    effect: Effect | None = None,
    conditions: dict[str, str] | None = None,
) -> Row:
    """Adding a rule that is there already changes nothing."""
    tool = tool.strip().removeprefix("tools.")
    if not re.fullmatch(r"[\w$.*-]{1,300}", tool):
        fix = "Write a path such as github.createIssue, or a pattern such as github.*."
        raise GoferError("invalid_arguments", f"{tool[:80]!r} names no tools.", fix=fix)
    given: dict[str, Any] = dict(action=action, tool=tool, effect=effect)
    rules = tx.all(policies)
    for rule in rules:
        if (rule.action, rule.tool, rule.effect, rule.conditions) == (
            action,
            tool,
            effect,
            conditions or {},
        ):
            return rule
    if len(rules) >= MAX_RULES:
        raise GoferError("too_large", f"There can be at most {MAX_RULES:,} policies.")
    tx.emit("changed", what="policies")
    return tx.insert(policies, **given, conditions=conditions or {})


def remove(tx: Tx, rule_id: int) -> Row:
    if not (rule := tx.first(policies, id=rule_id)):
        raise GoferError("not_found", "There is no such policy of yours.")
    tx.delete(policies, id=rule_id)
    tx.emit("changed", what="policies")
    return rule


def view(rule: Row) -> dict[str, Any]:
    names = ("id", "action", "tool", "effect", "conditions")
    return {name: getattr(rule, name) for name in names} | {"scope": label(rule.owner)}


def sentence(rule: Row) -> str:
    effect = f" with the effect {rule.effect}" if rule.effect else ""
    where = f" where {_in_words(rule.conditions)}" if rule.conditions else ""
    return f"{rule.action} {rule.tool}{effect}{where}"


def _cited(rule: Row) -> str:
    whose = "" if label(rule.owner) == PERSONAL else f" of {label(rule.owner)}"
    return f"Policy {rule.id}{whose} says: {sentence(rule)}."


def _in_words(conditions: dict[str, str]) -> str:
    return " and ".join(f"{name} is {pattern}" for name, pattern in conditions.items())


def _applies(rule: Row, tool: Tool, facts: dict[str, Any]) -> bool:
    """Doubt is resolved strictly: to allow, each item of a list must fit; otherwise, any."""
    if not covers(rule, tool.path, tool.effect):
        return False
    allows = rule.action == "allow"
    for name, pattern in rule.conditions.items():
        fits = [_holds(pattern, value, not allows) for value in _values(facts, name)]
        if not (fits and all(fits) if allows else any(fits)):
            return False
    return True


def _values(value: Any, path: str) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _values(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict):  # a field's own name may hold dots
        named = [key for key in value if f"{path}.".startswith(f"{key}.")]
        for key in named:
            yield from _values(value[key], path[len(key) + 1 :])
        if not named:
            yield None


def _holds(pattern: str, value: Any, in_doubt: bool) -> bool:
    if value is None:
        return False
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = value.strip() if isinstance(value, str) else jsontext.dumps(value)
    if not (comparison := _COMPARISON.fullmatch(pattern)):
        return _fits(pattern, text)
    try:
        return bool(_COMPARE[comparison[1]](Decimal(text), Decimal(comparison[2])))
    except InvalidOperation:
        return in_doubt


def _fits(pattern: str, text: str) -> bool:
    """Only `*` is special, and case does not count."""
    return fnmatch.fnmatchcase(text.casefold(), re.sub(r"[?[]", r"[\g<0>]", pattern.casefold()))
