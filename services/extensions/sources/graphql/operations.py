"""Turns a schema's queries and mutations into operations, and its types into JSON Schema."""

from typing import Any

import graphql as gql

from gofer.services.core.toolbox.tool import Effect, Schema
from gofer.services.extensions.sources import names
from gofer.services.extensions.sources.documents import refusal
from gofer.services.extensions.sources.graphql import selections
from gofer.services.extensions.sources.kind import Description, Operation, Scheme
from gofer.services.extensions.sources.openapi.operations import closed_object

_SCALARS: dict[str, Schema] = {
    "Int": {"type": "integer", "format": "int32"},
    "Float": {"type": "number"},
    "String": {"type": "string"},
    "Boolean": {"type": "boolean"},
    "ID": {"type": "string"},
}
_SHOWN = 400  # A tool's description shows this many characters of the default selection.


def describe(schema: gql.GraphQLSchema, url: str) -> Description:
    found = Description([], base_url=url)
    # A schema does not say how to sign in, so the two usual ways are offered.
    found.schemes = [
        Scheme(type="bearer"),
        Scheme(type="key", place="header", name="Authorization"),
    ]
    taken: set[str] = set()
    for kind, root in [("query", schema.query_type), ("mutation", schema.mutation_type)]:
        for field_name, field in root.fields.items() if root else ():
            name = names.identifier(field_name)
            name = names.unused(f"{name}Mutation" if name in taken else name, taken)
            taken.add(name)
            binding = {"url": url, "operation": kind, "field": field_name}
            found.operations.append(_operation(name, field, binding, schema))
    if not found.operations:
        raise refusal("has no query and no mutation")
    for name, named in schema.type_map.items():
        if not name.startswith("__") and name not in _SCALARS:
            found.definitions[name] = _described(_definition(named), named)
    return found


def _operation(
    name: str, field: gql.GraphQLField, binding: dict[str, Any], schema: gql.GraphQLSchema
) -> Operation:
    takes = _input(field.args)
    binding["types"] = {key: str(argument.type) for key, argument in field.args.items()}
    binding["selection"] = selection = selections.default(field.type, schema)
    if selection:
        key = binding["select"] = names.unused("select", field.args)
        shown = selection[:_SHOWN] + "…" * (len(selection) > _SHOWN)
        about = f"A GraphQL selection to return in place of {shown}"
        takes["properties"][key] = {"type": "string", "description": about}
    is_query = binding["operation"] == "query"
    effect: Effect = names.effect_of_query(binding["field"]) if is_query else "send"
    about = _about(field) or f"The {binding['operation']} {binding['field']}."
    return Operation(name, about, effect, takes, _schema(field.type), binding)


def _input(fields: dict[str, Any]) -> Schema:
    schemas = {name: _described(_schema(f.type, is_input=True), f) for name, f in fields.items()}
    return closed_object(
        schemas, [name for name, f in fields.items() if gql.is_required_argument(f)]
    )


def _definition(named: gql.GraphQLNamedType) -> Schema:
    if isinstance(named, gql.GraphQLEnumType) and named.values:
        return {"enum": list(named.values)}
    if isinstance(named, gql.GraphQLInputObjectType):
        return _input(named.fields)
    if isinstance(named, gql.GraphQLUnionType) and named.types:
        return {"anyOf": [{"$ref": f"#/$defs/{one.name}"} for one in named.types]}
    if isinstance(named, gql.GraphQLObjectType | gql.GraphQLInterfaceType):
        # No field is required, since the selection decides which are returned.
        fields = {name: _described(_schema(f.type), f) for name, f in named.fields.items()}
        is_object = isinstance(named, gql.GraphQLObjectType)
        fields["__typename"] = {"const": named.name} if is_object else {"type": "string"}
        return {"type": "object", "properties": fields}
    return {}


def _schema(kind: Any, is_input: bool = False) -> Schema:
    inner = kind.of_type if isinstance(kind, gql.GraphQLNonNull) else kind
    schema: Schema
    if isinstance(inner, gql.GraphQLList):
        schema = {"type": "array", "items": _schema(inner.of_type, is_input)}
    elif inner.name == "ID" and is_input:
        schema = {"type": ["string", "integer"]}
    else:
        schema = _SCALARS.get(inner.name, {"$ref": f"#/$defs/{inner.name}"})
    if inner is not kind:
        return schema
    if "type" not in schema:
        return {"anyOf": [schema, {"type": "null"}]}
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return schema | {"type": [*types, "null"]}


def _described(schema: Schema, holder: Any) -> Schema:
    return schema | {"description": about} if (about := _about(holder)) else schema


def _about(holder: Any) -> str:
    reason = getattr(holder, "deprecation_reason", None)
    warning = f"Deprecated: {reason}" if reason else ""
    return f"{holder.description or ''} {warning}".strip()
