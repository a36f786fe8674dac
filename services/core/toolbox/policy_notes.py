"""Lists policies with notes that say where each does not hold, and why."""

from collections.abc import Callable
from functools import cache

from gofer.services.base.json_shape import JsonShape
from gofer.services.base.people.scopes import PERSONAL, label
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import StoredPolicy
from gofer.services.core.toolbox import policies, rules
from gofer.services.core.toolbox.catalog import Catalog
from gofer.services.core.toolbox.tool import Effect, Tool

MAX_OVERRIDES = 3


class PolicyView(JsonShape):
    """`notes` say where the policy does not hold, and why."""

    id: int
    action: policies.Action
    tool: str
    effect: Effect | None
    conditions: dict[str, str]
    scope: str
    notes: list[str]


def views(tx: Tx, catalog: Catalog, shown: list[StoredPolicy] | None = None) -> list[PolicyView]:
    """The `shown` rules, or by default all that apply to the owner, each with its notes."""
    scopes = policies.in_view(tx)
    known: Callable[[str], list[Tool]] = cache(lambda source: catalog.named_like(tx, source))

    def view(rule: StoredPolicy) -> PolicyView:
        notes = _notes(tx, rule, scopes, known(rules.source_of(rule.tool)))
        return {
            "id": rule.id,
            "action": rule.action,
            "tool": rule.tool,
            "effect": rule.effect,
            "conditions": rule.conditions,
            "scope": label(rule.owner),
            "notes": notes,
        }

    return list(map(view, shown or [rule for some in scopes for rule in some]))


def _notes(
    tx: Tx, rule: StoredPolicy, scopes: list[list[StoredPolicy]], known: list[Tool]
) -> list[str]:
    if fault := rules.fault(rule, known):
        then = "It allows nothing." if rule.action == "allow" else "Calls in doubt ask first."
        return [f"{fault} {then} Remove it, and add it again."]
    covered = [tool for tool in known if policies.is_for(rule, tool)]
    if not covered and rule.source_ids is not None:
        return ["The service that it was given for is no longer in use, so it allows nothing."]
    if not covered:
        return ["It covers no tool yet, and will apply once a service with one is connected."]
    notes = _limits(tx, rule, scopes, covered) if rule.action == "allow" else []
    others = [other for some in scopes for other in some if other.action != rule.action]
    overrides = (_override(tx, rule, other, scopes, covered) for other in others)
    return notes + list(filter(None, overrides))[:MAX_OVERRIDES]


def _limits(
    tx: Tx, rule: StoredPolicy, scopes: list[list[StoredPolicy]], covered: list[Tool]
) -> list[str]:
    notes, place = [], _scope_index(rule, scopes)
    if any(tool.always_asks or tool.path == "mail.send" for tool in covered):
        notes.append("Sending mail and changing policies still ask each time.")
    if any(tool.path == "web.fetch" for tool in covered) and not rule.tool.startswith("*"):
        notes.append("A site that it covers can be told anything that an agent has read.")
    elif not rule.conditions and any(t.effect == "read" and t.source_id for t in covered):
        notes.append("A web address that you did not type still asks.")
    shared = [tool for tool in covered if tool.effect == "send" and tool.home]
    if any(policies.home_of(tx, tool) > place for tool in shared):
        notes.append("A shared service still asks, unless an admin allows it where it is shared.")
    return notes


def _override(
    tx: Tx,
    rule: StoredPolicy,
    other: StoredPolicy,
    scopes: list[list[StoredPolicy]],
    covered: list[Tool],
) -> str | None:
    both = [tool for tool in covered if policies.is_for(other, tool)]
    if not both:
        return None
    pair = [[one for one in some if one.id in (rule.id, other.id)] for some in scopes]
    winner = policies.strongest(pair, policies.home_of(tx, both[0]))
    if winner is None or winner.id != other.id:
        return None
    is_total = len(both) == len(covered) and other.conditions.items() <= rule.conditions.items()
    scope = "" if label(other.owner) == PERSONAL else f" in {label(other.owner)}"
    extent = "so this one has no effect" if is_total else "where both apply"
    return f"The policy “{policies.sentence(other)}”{scope} overrides it, {extent}."


def _scope_index(rule: StoredPolicy, scopes: list[list[StoredPolicy]]) -> int:
    return next(n for n, some in enumerate(scopes) if any(one.id == rule.id for one in some))
