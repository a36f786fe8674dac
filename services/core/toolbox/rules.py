"""Adds and removes policies. A policy that would not do what it seems to say is refused."""

import difflib
import re

from gofer.services.base.errors import GoferError
from gofer.services.base.people import scopes
from gofer.services.base.storage import ORGANIZATION, Tx, tables
from gofer.services.base.storage.tables import StoredPolicy, policies
from gofer.services.base.text import wildcards
from gofer.services.core.toolbox import arguments, conditions
from gofer.services.core.toolbox.catalog import Catalog
from gofer.services.core.toolbox.policies import Action, covers
from gofer.services.core.toolbox.tool import Effect, Tool

MAX_RULES = 1000


def pattern_of(text: str) -> str:
    """Checks a pattern of tool paths. A source's name alone stands for all of its tools."""
    pattern = text.strip().removeprefix("tools.")
    if not re.fullmatch(r"[\w$.*-]{1,300}", pattern):
        raise _refusal(f"“{pattern[:80]}” names no tools. Choose one, or write * for any part.")
    is_whole = "." in pattern or "*" in pattern or pattern in ("search", "describe")
    return pattern if is_whole else f"{pattern}.*"


def add(
    tx: Tx,
    catalog: Catalog,
    action: Action,
    tool: str = "*",
    effect: Effect | None = None,
    conditions: dict[str, str] | None = None,
) -> StoredPolicy:
    """Checks and stores a rule. If its source is not connected yet, each call checks it instead."""
    wanted = {name.strip(): pattern.strip() for name, pattern in (conditions or {}).items()}
    rule = StoredPolicy(action=action, tool=pattern_of(tool), effect=effect, conditions=wanted)
    source = source_of(rule.tool)
    known = catalog.named_like(tx, source)
    near = difflib.get_close_matches(source, catalog.source_names(tx), 1, 0.75)
    if near and not known and "*" not in source and action != "allow":
        raise _refusal(f"No service is called “{source}”. Did you mean “{near[0]}”?")
    # A source may gain the argument later. Until it does, such a rule asks for each of its writes.
    may_wait = action == "ask" and "*" in rule.tool and "*" not in source
    if cause := fault(rule, known, may_wait=may_wait):
        raise _refusal(cause)
    return store(tx, action, rule.tool, effect, wanted)


def store(
    tx: Tx, action: Action, tool: str, effect: Effect | None, conditions: dict[str, str]
) -> StoredPolicy:
    """Stores a rule unchecked. One that exists already is bound to the present sources."""
    rules, given = tx.all(policies), (action, tool, effect, conditions)
    source_ids = _source_ids(tx, tool) if action == "allow" else None
    tx.emit("changed", what="policies")
    for rule in rules:
        if (rule.action, rule.tool, rule.effect, rule.conditions) == given:
            return tx.update(policies, {"source_ids": source_ids}, id=rule.id)[0]
    if len(rules) >= MAX_RULES:
        raise GoferError("too_large", f"There can be at most {MAX_RULES:,} policies.")
    return tx.insert(
        policies,
        action=action,
        tool=tool,
        effect=effect,
        conditions=conditions,
        source_ids=source_ids,
    )


def find(tx: Tx, rule_id: int) -> StoredPolicy:
    if 0 < rule_id < 2**63 and (rule := tx.first(policies, id=rule_id)):
        return rule
    raise GoferError("not_found", "There is no such policy of yours.")


def remove(tx: Tx, rule_id: int) -> StoredPolicy:
    rule = find(tx, rule_id)
    tx.delete(policies, id=rule_id)
    tx.emit("changed", what="policies")
    return rule


def remove_allows(tx: Tx, source: str) -> None:
    """A block or an ask outlives its source, in case that comes back. An allow does not."""
    for rule in tx.all(policies, action="allow"):
        if source_of(rule.tool) == source.casefold():
            remove(tx, rule.id)


def source_of(pattern: str) -> str:
    return pattern.partition(".")[0].casefold()


def fault(rule: StoredPolicy, known: list[Tool], *, may_wait: bool = False) -> str | None:
    """Why a rule cannot work, if it can't. With `may_wait`, it may name a future argument."""
    if "" in rule.conditions:
        return "A condition needs an argument to look at."
    if cause := next(filter(None, map(conditions.misreading, _patterns(rule))), None):
        return cause
    covered = [tool for tool in known if covers(rule, tool.path, tool.effect)]
    if not covered:
        # A pattern over all sources is also meant for those that come later.
        return _no_tool(rule, known) if known and "*" not in source_of(rule.tool) else None
    for name, pattern in rule.conditions.items():
        if may_wait and not _nearest(name, covered):
            return None
        if cause := _condition_fault(name, pattern.strip(), covered):
            return cause
    if not any(all(arguments.find(tool, name) for name in rule.conditions) for tool in covered):
        return "No one of those tools has all of those arguments."
    return None


def _patterns(rule: StoredPolicy) -> list[str]:
    return [pattern.strip() for pattern in rule.conditions.values()]


def _no_tool(rule: StoredPolicy, known: list[Tool]) -> str:
    if any(wildcards.matches(rule.tool, tool.path) for tool in known):
        return "None of those tools is of the kind that you chose."
    near = difflib.get_close_matches(rule.tool, [tool.path for tool in known], 1, 0.3)
    return f"No tool is called “{rule.tool}”." + "".join(f" Did you mean “{n}”?" for n in near)


def _condition_fault(name: str, pattern: str, covered: list[Tool]) -> str | None:
    causes = []
    for tool in covered:
        if argument := arguments.find(tool, name):
            if not (cause := conditions.mismatch(pattern, argument)):
                return None
            causes.append(cause)
    if causes:
        return causes[0]
    hint = f" Did you mean “{near}”?" if (near := _nearest(name, covered)) else ""
    lacks = "None of those tools has an" if len(covered) > 1 else "That tool has no"
    return f"{lacks} argument “{name}”.{hint}"


def _nearest(name: str, covered: list[Tool]) -> str | None:
    paths = [argument.path for tool in covered[:200] for argument in arguments.listed(tool)]
    near = [path for path in paths if path.casefold().endswith(f".{name.casefold()}")]
    return next(iter(near + difflib.get_close_matches(name, paths, 1, 0.7)), None)


def _source_ids(tx: Tx, pattern: str) -> list[str] | None:
    """The sources that a pattern names now. The organization's rules cover its workspaces too."""
    places = tx.scopes()
    if tx.owner == ORGANIZATION:
        places += [tx.of(scopes.WORKSPACE + name) for name in scopes.names(tx)]
    columns = [tables.sources.c.id, tables.sources.c.name]
    rows = [row for place in places for row in place.all(tables.sources, columns=columns)]
    ids = [row.id for row in rows if row.name.casefold() == source_of(pattern)]
    return (ids if tx.owner == ORGANIZATION else ids[:1]) or None


def _refusal(cause: str) -> GoferError:
    return GoferError("invalid_arguments", f"The policy was not added. {cause}")
