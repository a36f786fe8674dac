"""Parses the location of a source that is a program: `NAME=value SECRET= program arguments`."""

import re
import shlex
import sys
from dataclasses import dataclass

from gofer.services.base.errors import GoferError

VARIABLE = r"[A-Za-z_][A-Za-z0-9_]*"


@dataclass(frozen=True)
class Command:
    words: list[str]
    env: dict[str, str]

    @classmethod
    def parse(cls, line: str) -> "Command":
        splitter = shlex.shlex(line, posix=True)
        splitter.whitespace_split, splitter.commenters = True, ""
        if sys.platform == "win32":
            splitter.escape = ""  # There a backslash separates folders.
        try:
            words, env = list(splitter), {}
        except ValueError as error:
            raise GoferError("bad_command", f"The command cannot be read: {error}.") from None
        while words and re.match(f"{VARIABLE}=", words[0]):
            name, _, env[name] = words.pop(0).partition("=")
        if not words:
            raise GoferError("bad_command", "The command names no program.")
        return cls(words, env)

    @property
    def secret(self) -> str | None:
        """The variable that was left blank, for a sign-in to fill."""
        return next((name for name, value in self.env.items() if not value), None)
