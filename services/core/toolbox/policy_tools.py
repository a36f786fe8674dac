"""The `policies` tools. A change always asks, or a model could approve its own calls."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gofer.services.base.storage import Tx
from gofer.services.core.toolbox import conditions, policies, policy_notes, rules
from gofer.services.core.toolbox.catalog import Catalog
from gofer.services.core.toolbox.policies import Action
from gofer.services.core.toolbox.tool import Effect, Shape, tool

_ACTIONS = {"allow": "Allow, without asking", "ask": "Ask first", "block": "Block"}
_EFFECTS = {
    "read": "Those that read",
    "write": "Those that change your own things",
    "send": "Those that reach others",
}


class Policy(Shape):
    id: int
    action: Action
    tool: str
    effect: Effect | None
    conditions: dict[str, str]
    scope: str
    notes: list[str]
    """Where it does not hold. Tell the person."""


class Explanation(Shape):
    action: Action
    reason: str


def _add_card(tx: Tx, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return "Add a policy", _in_words(arguments)


def _remove_card(tx: Tx, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return "Remove a policy", _in_words(vars(rules.find(tx, arguments["id"])))


def _in_words(rule: Mapping[str, Any]) -> dict[str, Any]:
    wanted = (rule["conditions"] or {}).items()
    when = " and ".join(f"{name} is {conditions.in_words(pattern)}" for name, pattern in wanted)
    return {
        "Answer": _ACTIONS[rule["action"]],
        "Tools": "All tools" if rule["tool"] == "*" else rule["tool"],
        "Which of them": _EFFECTS.get(rule["effect"]),
        "Which calls": f"When {when}" if when else "Every call",
    }


@dataclass
class PolicyTools:
    catalog: Catalog

    @tool(effect="send", listed=False, always_asks=True, card=_add_card)
    def add(
        self,
        tx: Tx,
        action: Action,
        tool: str,
        effect: Effect | None = None,
        conditions: dict[str, str] | None = None,
    ) -> Policy:
        """Add a policy: a rule to always allow tools, ask for approval first, or block them.

        Args:
            tool: A path, in which * stands for anything, as "github.*".
            effect: Only the tools with this effect.
            conditions: By argument, a pattern or a comparison: { "body.to": "*@example.com",
                "body.amount": "> 100" }.
        """
        rule = rules.add(tx, self.catalog, action, tool, effect, conditions)
        return Policy(**policy_notes.views(tx, self.catalog, [rule])[0])

    @tool(effect="send", listed=False, always_asks=True, card=_remove_card)
    def remove(self, tx: Tx, id: int) -> None:
        """Remove a policy."""
        rules.remove(tx, id)

    @tool(effect="read", listed=False)
    def explain(self, tx: Tx, path: str, arguments: dict[str, Any] | None = None) -> Explanation:
        """Say whether a call of a tool would run, ask or be blocked, and why."""
        found = self.catalog.find(tx, path.removeprefix("tools."))
        verdict = policies.judge(tx, found, arguments or {})
        return Explanation(action=verdict.action, reason=verdict.reason)

    @tool(effect="read", listed=False)
    def list_(self, tx: Tx) -> list[Policy]:
        """The policies that allow, ask for or block tools."""
        return [Policy(**view) for view in policy_notes.views(tx, self.catalog)]
