"""The base class of the dictionaries that Gofer gives to pages and programs as JSON."""

from pydantic import ConfigDict, with_config

# Before Python 3.12, pydantic cannot read the `TypedDict` of `typing`.
from typing_extensions import TypedDict


@with_config(ConfigDict(extra="forbid", strict=True))
class JsonShape(TypedDict):
    """A dictionary with known keys. Times in it are ISO 8601 text with an offset.

    mypy checks it where it is built. When a route returns it, it also goes into the OpenAPI
    document, from which the page's types are generated. Validation is strict, so that it never
    converts a value or drops a key.
    """
