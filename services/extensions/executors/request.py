"""The body of `POST /execute`, which a server and an executor both take."""

import base64
import json
from collections.abc import Collection
from typing import Annotated, get_args

from pydantic import BaseModel, BeforeValidator, Field

from gofer.services.base.errors import GoferError
from gofer.services.base.text.jsontext import well_formed
from gofer.services.extensions.executors.wire import Language
from gofer.services.extensions.skills import binary

LANGUAGES: tuple[str, ...] = get_args(Language)
Text = Annotated[str, BeforeValidator(lambda v: well_formed(v) if isinstance(v, str) else v)]


class ExecuteRequest(BaseModel):
    id: Text | None = Field(None, description="The same again resumes, or gives the result.")
    language: Text | None = Field(None, description="typescript, the default; javascript; wasm.")
    code: Text = Field(description="The body of an async function, or a Wasm module in base64.")
    timeout: float | None = Field(None, gt=0, description="Seconds, within the server's cap.")
    env: dict[Text, Text] | None = Field(None, description="The script's global `env`.")
    files: dict[Text, Text] | None = Field(None, description="Its global `files`: text by name.")

    def module(self) -> str:
        """Returns the Wasm module in base64, without the line breaks that `base64` puts in."""
        text = "".join(self.code.split())
        try:
            binary.check(base64.b64decode(text, validate=True))
        except ValueError:
            raise binary.invalid("`code` is not base64") from None
        return text

    def stdin(self) -> str:
        """Returns the standard input for a Wasm module."""
        return json.dumps({"env": self.env or {}, "files": self.files or {}}, sort_keys=True)


def checked_language(language: str | None, offered: Collection[str] = LANGUAGES) -> str:
    language = LANGUAGES[0] if language is None else language
    if language not in offered:
        message = f"There is no language {language[:40]!r} here."
        raise GoferError("unknown_language", message, fix=f"There are: {', '.join(offered)}.")
    return language
