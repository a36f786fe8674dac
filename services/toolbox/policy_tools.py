"""The `policies` tools. A change always asks, or a model could approve its own calls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from services.storage import Tx
from services.toolbox import policies, policy_notes, rules
from services.toolbox.catalog import Catalog
from services.toolbox.policies import Action
from services.toolbox.tool import Effect, Shape, tool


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


@dataclass
class PolicyTools:
    catalog: Callable[[], Catalog]

    @tool(effect="send", listed=False, always_asks=True)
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
        rule = rules.add(tx, self.catalog(), action, tool, effect, conditions)
        return Policy(**policy_notes.views(tx, self.catalog(), [rule])[0])

    @tool(effect="send", listed=False, always_asks=True)
    def remove(self, tx: Tx, id: int) -> None:
        """Remove a policy."""
        rules.remove(tx, id)

    @tool(effect="read", listed=False)
    def explain(self, tx: Tx, path: str, arguments: dict[str, Any] | None = None) -> Explanation:
        """Say whether a call of a tool would run, ask or be blocked, and why."""
        found = self.catalog().find(tx, path.removeprefix("tools."))
        verdict = policies.judge(tx, found, arguments or {})
        return Explanation(action=verdict.action, reason=verdict.reason)

    @tool(effect="read", listed=False)
    def list_(self, tx: Tx) -> list[Policy]:
        """The policies that allow, ask for or block tools."""
        return [Policy(**view) for view in policy_notes.views(tx, self.catalog())]
