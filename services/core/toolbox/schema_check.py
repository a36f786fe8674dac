"""Checks a value against a JSON Schema from outside, which may be neither sound nor harmless."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from pydantic_core import SchemaError, SchemaValidator, core_schema
from referencing import Registry

from gofer.services.core.toolbox.tool import Schema


def problems(
    value: Any,
    schema: Schema,
    definitions: Mapping[str, Schema],
    unknown: Sequence[tuple[Any, ...]] = (),
) -> str:
    """Names each wrong field, or returns "". The values at the `unknown` paths are not checked."""

    def is_certain(error: ValidationError) -> bool:
        place = tuple(error.absolute_path)
        if any(place[: len(at)] == at for at in unknown):
            return False
        return not (error.context and any(at[: len(place)] == place for at in unknown))

    try:
        root = {**schema, "$defs": {**definitions, **schema.get("$defs", {})}}
        root.pop("$schema", None)
        # With a registry of its own, a reference to a URL is never fetched.
        found = _Validator(root, registry=Registry()).iter_errors(value)
        errors = list(islice(filter(is_certain, found), 5))
    except Exception:  # A broken schema can fail in any way, and the service then checks the call.
        return ""
    return "; ".join(map(_sentence, errors))


def _sentence(error: ValidationError) -> str:
    while error.context:  # Of several alternatives, the one that came closest is reported.
        error = max(error.context, key=lambda e: (len(e.absolute_path), e.validator != "type"))
    message = error.message.replace(repr(error.instance), repr(error.instance)[:60], 1)
    return f"{'.'.join(map(str, error.absolute_path)) or 'the argument'}: {message[:300]}"


def _pattern(_: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
    linear = _linear(pattern)
    if linear and isinstance(value, str) and not linear.isinstance_python(value):
        yield ValidationError(f"does not match {pattern}")


@lru_cache(256)
def _linear(pattern: str) -> SchemaValidator | None:
    """Compiles a pattern to match in linear time, since `re` can be made to run for ever.

    Returns None for a pattern that this engine cannot read, which then goes unchecked.
    """
    try:
        return SchemaValidator(core_schema.str_schema(pattern=pattern))
    except SchemaError:
        return None


_Validator: Any = validators.extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]
