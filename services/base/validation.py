"""Validation that stops at a list's first wrong item.

By itself pydantic reports every one, which takes seconds and hundreds of MB for a long list.
"""

from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import SchemaValidator

MAX_ERRORS = 100  # More errors can only be unknown fields, and are too many to list.
_COLLECTIONS = ("list", "tuple", "set", "frozenset", "dict")


def validated(kind: Any, value: Any) -> Any:
    """Returns `value` as a `kind`, or raises pydantic's `ValidationError`."""
    return _validator(kind).validate_python(value)


@lru_cache(512)
def _validator(kind: Any) -> SchemaValidator:
    adapter = TypeAdapter(kind)
    adapter.rebuild(force=True)  # A model may have put off building its schema.
    # A model's own validator would otherwise be used in place of the changed schema.
    return SchemaValidator(_with_fail_fast(adapter.core_schema), _use_prebuilt=False)


def _with_fail_fast(schema: Any) -> Any:
    if type(schema) in (list, tuple):
        return type(schema)(map(_with_fail_fast, schema))
    if not isinstance(schema, dict):
        return schema
    is_schema = isinstance(schema.get("type"), str)  # Otherwise it is a table of fields by name.
    copy = {
        name: part if is_schema and name in ("default", "metadata") else _with_fail_fast(part)
        for name, part in schema.items()
    }
    return copy | {"fail_fast": True} if is_schema and schema["type"] in _COLLECTIONS else copy
