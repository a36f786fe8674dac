"""Checks a plan against the real tools, as far as can be known before it runs."""

from collections.abc import Iterator
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx
from gofer.services.core.toolbox import Tool, policies
from gofer.services.core.toolbox.catalog import Catalog
from gofer.services.extensions.plans.plan import (
    CONTEXT,
    FROM,
    Plan,
    Step,
    invalid,
    references,
    resolve_references,
    value_at,
)


def check(tx: Tx, catalog: Catalog, plan: Plan) -> None:
    tools, faults = {}, []
    for step in plan.steps:
        try:
            tools[step.id] = catalog.find(tx, step.path)
        except GoferError as error:
            faults.append(f"Step {step.id}: {error}")
    for step in plan.steps:
        if step.id in tools:
            faults += [f"Step {step.id}: {fault}" for fault in _faults(tx, plan, step, tools)]
    if faults:
        raise invalid(faults)


def _faults(tx: Tx, plan: Plan, step: Step, tools: dict[str, Tool]) -> Iterator[str]:
    from gofer.services.core.toolbox import schema_check  # `jsonschema` is slow to import.

    def known(reference: list[str]) -> Any:
        if reference[0] == CONTEXT:
            return value_at(plan.context, reference[1:])
        return {FROM: ".".join(reference)}

    tool, arguments = tools[step.id], resolve_references(step.arguments, known)
    later = [(at, named) for at, named in references(step.arguments) if named[0] != CONTEXT]
    for _, (name, *fields) in later:
        if name in tools and not _may_hold(tools[name], tools[name].output_schema, fields):
            yield f"{tools[name].path} gives no {'.'.join(fields)}"
    try:
        if not later:
            tool.validate(arguments)
        elif wrong := schema_check.problems(
            arguments, tool.input_schema, tool.definitions, unknown=[at for at, _ in later]
        ):
            raise tool.refusal(wrong)
        if any(policies.covers(rule, tool.path, tool.effect) for rule in policies.blocking(tx)):
            yield f"a policy blocks {tool.path}"
        elif not later and (verdict := policies.judge(tx, tool, arguments)).action == "block":
            yield verdict.reason
    except GoferError as error:
        yield str(error)


def _may_hold(tool: Tool, schema: Any, fields: list[str], depth: int = 0) -> bool:
    """Whether a result may have a field. It is false only if the schema rules the field out."""
    if not fields or not isinstance(schema, dict) or depth > 20:
        return True
    if "$ref" in schema:
        shared = {**tool.definitions, **tool.output_schema.get("$defs", {})}
        return _may_hold(tool, shared.get(schema["$ref"].rpartition("/")[2]), fields, depth + 1)
    if choices := schema.get("anyOf"):
        return any(_may_hold(tool, one, fields, depth + 1) for one in choices)
    if fields[0] in schema.get("properties", {}):
        return _may_hold(tool, schema["properties"][fields[0]], fields[1:])
    if schema.get("type") == "array":
        return fields[0].isdecimal() and _may_hold(tool, schema.get("items"), fields[1:])
    is_plain = schema.get("type") in ("string", "integer", "number", "boolean", "null")
    return not is_plain and schema.get("additionalProperties") is not False
