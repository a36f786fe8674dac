"""Whether a call runs, asks or is blocked, and why.

Within a scope a block always wins. Then comes a rule whose conditions match, then one that names
the tool, and then the strictest. Between scopes the strictest wins, so an inner one can only
narrow: nor can it lift the default for a source that an outer one shares.
"""

from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, Literal

from gofer.services.base.people.scopes import PERSONAL, label
from gofer.services.base.storage import Row, Tx, tables
from gofer.services.base.text import links, wildcards
from gofer.services.core.chat import addresses
from gofer.services.core.toolbox import arguments, conditions, origins
from gofer.services.core.toolbox.tool import Effect, Tool

Action = Literal["allow", "ask", "block"]
_STRICTNESS = ("allow", "ask", "block")
_DEFAULTS: dict[Effect, tuple[Action, str]] = {
    "read": ("allow", "It only reads."),
    "write": ("allow", "It changes only your own things, and can be undone."),
    "send": ("ask", "It may reach others, spend, destroy or change Gofer’s set-up."),
}
_PASSES_ON = (
    "You did not type this address, and whoever runs its site can read all of it. "
    "Check that it holds nothing private."
)


@dataclass(frozen=True)
class Verdict:
    action: Action
    reason: str  # for a model or a program: it may cite a rule as it was written
    why: str | None = None  # for a card, where that needs other words, or none at all
    offer: dict[str, str] | None = None  # the conditions of an "always allow" that would work
    addresses: tuple[str, ...] = ()  # what the call passes on that the person has not approved


def judge(tx: Tx, tool: Tool, given: dict[str, Any], run_id: int | None = None) -> Verdict:
    scopes, facts = in_view(tx), tool.facts(given)
    rule = deciding(scopes, tool, facts, home_of(tx, tool))
    if rule and rule.action == "block":
        return Verdict("block", _cited(rule))
    if tool.always_asks:
        return Verdict("ask", "It needs your approval each time, whatever the policies say.")
    if change := _standing_change(tx, tool, given, run_id):
        return Verdict("ask", f"This would {change}, and the idea may have come from a mail.")
    verdict = _by_rule_or_default(tx, rule, tool, given)
    if verdict.action == "allow" and (doubt := _doubt(tx, scopes, tool, facts)):
        return Verdict("ask", doubt)
    if verdict.action == "allow":
        return verdict
    offer = tool.always_where(given)
    wish = SimpleNamespace(
        action="allow",
        tool=tool.path,
        effect=None,
        conditions=offer,
        source_ids=None,
        owner=tx.owner,
    )
    wished = [[*scopes[0], wish], *scopes[1:]]
    then = deciding(wished, tool, facts, home_of(tx, tool))
    would_work = (
        then
        and then.action == "allow"
        and _by_rule_or_default(tx, then, tool, given).action == "allow"
        and not _doubt(tx, scopes, tool, facts)
    )
    return replace(verdict, offer=offer if would_work else None)


def in_view(tx: Tx) -> list[list[Row]]:
    return [scope.all(tables.policies, order=tables.policies.c.id) for scope in tx.scopes()]


def home_of(tx: Tx, tool: Tool) -> int:
    """The place among the scopes of the one that the tool's source belongs to."""
    owners = [scope.owner for scope in tx.scopes()]
    return owners.index(tool.home) if tool.home in owners else 0


def deciding(
    scopes: list[list[Row]], tool: Tool, facts: dict[str, Any], home: int = 0
) -> Row | None:
    """The scopes are nearest first, and those before the tool's `home` cannot allow it."""
    matching = [[rule for rule in rules if _applies(rule, tool, facts)] for rules in scopes]
    return strongest(matching, home)


def strongest(scopes: list[list[Row]], home: int) -> Row | None:
    """The rule that decides, if all of these apply."""

    def precedence(rule: Row) -> tuple[bool, bool, bool, int]:
        is_named = not rule.conditions and "*" not in rule.tool
        strictness = _STRICTNESS.index(rule.action)
        return rule.action == "block", bool(rule.conditions), is_named, strictness

    own = [(place, max(rules, key=precedence)) for place, rules in enumerate(scopes) if rules]
    answers = [rule for place, rule in own if place >= home or rule.action != "allow"]
    return max(answers, key=lambda rule: _STRICTNESS.index(rule.action), default=None)


def blocking(tx: Tx) -> list[Row]:
    """The rules that block a tool whatever its arguments, so that it is not offered."""
    rules = [rule for rules in in_view(tx) for rule in rules]
    return [rule for rule in rules if rule.action == "block" and not rule.conditions]


def covers(rule: Row, path: str, effect: str) -> bool:
    pattern = rule.tool if "." in rule.tool or "*" in rule.tool else f"{rule.tool}.*"
    is_named = rule.tool == path or wildcards.matches(pattern, path)
    return is_named and rule.effect in (None, effect)


def is_for(rule: Row, tool: Tool) -> bool:
    """An "allow" stays with the source that it was given for, whatever else takes its name."""
    is_bound = rule.source_ids is not None and tool.source_id is not None
    if is_bound and tool.source_id not in rule.source_ids:
        return False
    return covers(rule, tool.path, tool.effect)


def sentence(rule: Row) -> str:
    effect = f" with the effect {rule.effect}" if rule.effect else ""
    wanted = " and ".join(f"{name} is {pattern}" for name, pattern in rule.conditions.items())
    return f"{rule.action} {rule.tool}{effect}{wanted and f' where {wanted}'}"


def _by_rule_or_default(tx: Tx, rule: Row | None, tool: Tool, given: dict[str, Any]) -> Verdict:
    if rule and rule.action == "ask":
        return _ask_by(rule)
    if (tool.home or "").startswith("remote:"):
        return Verdict("allow", "It runs at another Gofer, whose policies decide.")
    found = _not_covered(rule, tool, given) if rule else tool.passes_on(given)
    if passed_on := addresses.unapproved(tx, found):
        return Verdict("ask", tool.leaks or _PASSES_ON, addresses=tuple(passed_on))
    return Verdict("allow", _cited(rule)) if rule else Verdict(*_DEFAULTS[tool.effect], why="")


def _not_covered(rule: Row, tool: Tool, given: dict[str, Any]) -> list[str]:
    """What a call passes on that an "allow" was not about. Allowing all reads names no address."""
    if tool.home is None:  # Gofer's own have one argument, so to name the tool is to mean it.
        return [] if rule.conditions or not rule.tool.startswith("*") else [*tool.passes_on(given)]
    covered = {
        address
        for name in rule.conditions
        for address in links.addresses_in(_values(tool, given, name), name.rpartition(".")[2])
    }
    return [address for address in tool.passes_on(given) if address not in covered]


def _ask_by(rule: Row) -> Verdict:
    wanted = [
        f"{name.rpartition('.')[2]} is {conditions.in_words(pattern)}"
        for name, pattern in rule.conditions.items()
    ]
    when = f" when {' and '.join(wanted)}" if wanted else ""
    return Verdict("ask", _cited(rule), f"{_whose(rule)} asks first{when}.")


def _standing_change(tx: Tx, tool: Tool, given: dict[str, Any], run_id: int | None) -> str | None:
    """No policy lifts this, since none was written with a stranger's wishes in mind."""
    if not tool.standing or run_id is None:
        return None
    run = tx.one(tables.runs, id=run_id)
    if not origins.is_from_mail(tx, run):
        return None
    return tool.standing if isinstance(tool.standing, str) else tool.standing(tx, run, given)


def _applies(rule: Row, tool: Tool, facts: dict[str, Any]) -> bool:
    allows = rule.action == "allow"
    return is_for(rule, tool) and all(
        conditions.holds(pattern, _values(tool, facts, name), allows=allows)
        for name, pattern in rule.conditions.items()
    )


def _values(tool: Tool, facts: dict[str, Any], name: str) -> list[Any]:
    """One that is left out counts as its default."""
    values = list(conditions.values_at(facts, name))
    if None in values and (argument := arguments.find(tool, name)):
        return [argument.default if value is None else value for value in values]
    return values


def _doubt(tx: Tx, scopes: list[list[Row]], tool: Tool, facts: dict[str, Any]) -> str | None:
    """Why a stricter rule, which might have been meant for this call, cannot be checked."""
    for rule in [rule for rules in scopes for rule in rules if rule.action != "allow"]:
        if not rule.conditions or not is_for(rule, tool):
            continue
        open_questions = [
            _is_undecidable(tx, rule, tool, facts, name)
            for name, pattern in rule.conditions.items()
            if not conditions.holds(pattern, _values(tool, facts, name), allows=False)
        ]
        if open_questions and all(open_questions):
            return f"{_whose(rule)} may cover this, but cannot be checked against it."
    return None


def _is_undecidable(tx: Tx, rule: Row, tool: Tool, facts: dict[str, Any], name: str) -> bool:
    pattern = rule.conditions[name].strip()
    if argument := arguments.find(tool, name):
        # A refund with no amount is often a refund of everything.
        is_left_out = tool.effect == "send" and None in _values(tool, facts, name)
        is_unsound = conditions.misreading(pattern) or conditions.mismatch(pattern, argument)
        is_sole = "*" not in rule.tool or conditions.misreading(pattern)
        return bool((is_unsound and is_sole) or (is_left_out and conditions.is_comparison(pattern)))
    if tool.effect != "send" or rule.tool.startswith("*"):
        return bool(rule.tool == tool.path)
    # Of many tools, only some have a given argument. If none does, the API may have renamed it.
    covered = (one for one in tool.siblings(tx) if is_for(rule, one))
    return tool.source_id is not None and not any(arguments.find(one, name) for one in covered)


def _cited(rule: Row) -> str:
    return f"{_whose(rule)} says: {sentence(rule)}."


def _whose(rule: Row) -> str:
    scope = label(rule.owner)
    return f"A policy of {'yours' if scope == PERSONAL else scope}"
