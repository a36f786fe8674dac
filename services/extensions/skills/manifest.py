"""Reads a skill's manifest, and turns it into the definition of a tool."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError

from gofer.services.base.errors import GoferError
from gofer.services.base.text import jsontext
from gofer.services.core.toolbox.tool import Schema, Shape, problems
from gofer.services.extensions.skills import binary
from gofer.services.extensions.sources.kind import Operation

SECTION = "gofer.manifest"
MAX_CHARS = 100_000
WRAPPER_FIELD = "$input"  # A tool takes an object, so any other input is wrapped in this one field.


def _check(schema: Schema) -> None:
    from jsonschema import Draft202012Validator, SchemaError  # `jsonschema` is slow to import.

    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"a schema is not sound: {error.message[:200]}") from None


class Manifest(Shape):
    description: Annotated[str, Field(max_length=2000)] = ""
    input: Schema = Field({})
    output: Schema = Field({})
    tools: list[Annotated[str, AfterValidator(lambda path: path.removeprefix("tools."))]] = Field(
        []
    )

    @property
    def _takes_object(self) -> bool:
        implied = "object" if "properties" in self.input else None
        return bool(self.input.get("type", implied) == "object")

    def operation(self, skill_id: str, digest: str) -> Operation:
        # An object with no declared fields must allow others explicitly. Otherwise its TypeScript
        # signature would take no argument.
        anything = {} if "properties" in self.input else {"additionalProperties": True}
        takes = {**anything, **self.input, "type": "object"}
        if self.input and not self._takes_object:
            takes = {
                "type": "object",
                "properties": {WRAPPER_FIELD: self.input},
                "required": [WRAPPER_FIELD],
            }
            takes |= {key: self.input[key] for key in ("$defs", "definitions") if key in self.input}
        description = self.description or f"The Wasm skill {skill_id}."
        binding = {"skill": skill_id, "hash": digest}
        return Operation(skill_id, description, "write", takes, self.output, binding)

    def as_arguments(self, value: Any) -> Any:
        is_plain = not self.input and isinstance(value, dict) and list(value) != [WRAPPER_FIELD]
        return value if self._takes_object or is_plain else {WRAPPER_FIELD: value}

    def as_input(self, arguments: dict[str, Any]) -> Any:
        is_wrapped = not self._takes_object and list(arguments) == [WRAPPER_FIELD]
        return arguments[WRAPPER_FIELD] if is_wrapped else arguments


def read(module: bytes, given: Any) -> Manifest:
    """Returns the manifest that was `given`, or else the one inside the module."""
    try:
        own = binary.custom_section(module, SECTION) or b"{}"
        if len(text := own if given is None else jsontext.dumps(given)) > MAX_CHARS:
            raise ValueError(f"it has more than {MAX_CHARS:,} characters")
        manifest = Manifest.model_validate(jsontext.loads(text))
        _check(manifest.input)
        _check(manifest.output)
    except ValueError as error:
        why = problems(error) if isinstance(error, ValidationError) else error
        fix = "It may have: description, input, output, tools."
        raise GoferError("invalid_manifest", f"The manifest is wrong: {why}.", fix=fix) from None
    return manifest


def check_against_schema(value: Any, schema: Schema, side: str) -> None:
    """Raises `bad_input` or `bad_output`, according to `side`, if the value does not fit."""
    if schema:
        from gofer.services.core.toolbox import schema_check  # `jsonschema` is slow to import.

        if wrong := schema_check.problems(value, schema, {}).replace("the argument: ", ""):
            raise GoferError(f"bad_{side}", f"The skill's {side} does not fit its schema: {wrong}.")
