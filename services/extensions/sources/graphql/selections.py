"""Builds a field's default selection set, within bounds, and checks one that a script wrote."""

from typing import Any

import graphql as gql

from gofer.services.extensions.sources.payloads import argument_error

MAX_FIELDS = 150
# The first limit is for the result itself, and the second for each object inside it.
MAX_SCALARS = (50, 12)
MAX_TOKENS = 5000
_PAGE_FIELDS = ("nodes", "edges", "node", "items", "pageInfo")
_FIRST = ("id", "name", "title")


def default(kind: gql.GraphQLOutputType, schema: gql.GraphQLSchema) -> str:
    """Returns the default selection for a type. It is empty for a scalar."""
    named = gql.get_named_type(kind)
    return "" if gql.is_leaf_type(named) else _SelectionBuilder(schema).selection(named, 0, ())


def checked(text: str, field: str) -> str:
    """Parses a script's selection and prints it again, so that it can only be one selection set."""
    source = text if text.lstrip().startswith("{") else f"{{{text}\n}}"
    try:
        first, *others = gql.parse(source, no_location=True, max_tokens=MAX_TOKENS).definitions
        if others or not isinstance(first, gql.OperationDefinitionNode):
            raise argument_error(field, "must be one selection set, such as `id author { name }`")
        if not first.selection_set.selections:
            raise argument_error(field, "selects nothing")
        return gql.print_ast(first.selection_set)
    except gql.GraphQLError as error:
        raise argument_error(
            field, f"is not a selection set: {error.message[:200].rstrip('.')}"
        ) from None
    except RecursionError:
        raise argument_error(field, "is nested too deeply") from None


class _SelectionBuilder:
    def __init__(self, schema: gql.GraphQLSchema) -> None:
        self._roots = (schema.query_type, schema.mutation_type)
        self._left = MAX_FIELDS

    def selection(self, named: Any, level: int, above: tuple[Any, ...]) -> str:
        chosen = ["__typename"] if gql.is_abstract_type(named) else []
        if isinstance(named, gql.GraphQLUnionType):
            # Fields of one name in two fragments must have one type.
            types: dict[str, str] = {}
            for member in named.types:
                if fields := self._fields(member, level, (*above, named), types):
                    chosen.append(f"... on {member.name} {{ {' '.join(fields)} }}")
        else:
            chosen += self._fields(named, level, above, {})
        return f"{{ {' '.join(chosen) or '__typename'} }}"

    def _fields(
        self, named: Any, level: int, above: tuple[Any, ...], types: dict[str, str]
    ) -> list[str]:
        if named in self._roots or named.name.endswith(("Mutation", "Mutations")):
            return []  # Selecting a field of a root or mutation type would carry it out.
        usable = {
            name: gql.get_named_type(field.type)
            for name, field in named.fields.items()
            if field.deprecation_reason is None
            and not any(map(gql.is_required_argument, field.args.values()))
            and types.setdefault(name, str(field.type)) == str(field.type)
        }
        leaves = [name for name, inner in usable.items() if gql.is_leaf_type(inner)]
        leaves.sort(key=lambda name: name not in _FIRST)
        is_page = "pageInfo" in usable or named.name.endswith(("Connection", "Edge", "Page"))
        room = MAX_SCALARS[level] if named.name == "PageInfo" else max(self._left, 0)
        chosen = leaves[: min(MAX_SCALARS[level], room)]
        self._left -= len(chosen)
        for name, inner in usable.items():
            if name in leaves or (name == "edges" and "nodes" in usable):
                continue
            if is_page and name in _PAGE_FIELDS and named not in above and len(above) < 6:
                chosen.append(f"{name} {self.selection(inner, level, (*above, named))}")
            # A field with arguments is a query of its own, and may need a page size.
            elif not level and self._left > 0 and not named.fields[name].args:
                self._left -= 1
                chosen.append(f"{name} {self.selection(inner, 1, (*above, named))}")
        return chosen
