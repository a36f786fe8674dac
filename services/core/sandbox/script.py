"""What goes into the sandbox and what comes out."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel

from gofer.services.base.errors import GoferError


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    memory_mb: int = 512
    output_bytes: int = 1_000_000
    calls: int = 1000


@dataclass(frozen=True)
class Script:
    """Everything that a script can observe besides its answers, so that a replay repeats it."""

    code: str
    state: dict[str, Any]
    clock_ms: int
    seed: int
    timezone: str
    # What it may import, as `Modules` in runner/modules.ts describes it.
    modules: dict[str, Any] | None = None
    # It may be "javascript", which matters only in choosing an executor.
    language: str = "typescript"


@dataclass(frozen=True)
class Answer:
    """A tool's value, or its error as `{code, message}`, and the time at which it finished."""

    clock_ms: int
    value: Any = None
    error: dict[str, str] | None = None
    # A saved tool to run, in place of answering with `value`. See runner/custom.ts.
    program: dict[str, Any] | None = None


class Suspend(Exception):
    """Raised by a tool call to stop its script, once the other calls in flight have finished."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class Interrupted(Exception):
    """The machine that ran the script failed. Its calls have finished, so it can be replayed."""

    def final(self) -> GoferError:
        """The error to report once no attempt is left."""
        message = "An executor failed each time that this was tried."
        return GoferError("no_executor", message, fix="`gofer executors` shows their state.")


class ScriptResult(BaseModel):
    success: bool
    output: Any
    variables: dict[str, Any]
    stdout: str
    stderr: str
    error: str | None
    exit_code: int
    duration_ms: int
    is_final_answer: bool
    suspended: str | None = None
    error_code: str | None = None

    @classmethod
    def of(
        cls,
        state: dict[str, Any],
        output: Any = None,
        failure: GoferError | Suspend | None = None,
        began: float | None = None,
    ) -> Self:
        """The result of a script that printed nothing and kept its state. `began` is monotonic."""
        return cls(
            success=not failure,
            output=output,
            variables=state,
            stdout="",
            stderr="",
            error=str(failure) if failure else None,
            exit_code=int(bool(failure)),
            duration_ms=round((time.monotonic() - began) * 1000) if began else 0,
            is_final_answer=False,
            suspended=failure.code if isinstance(failure, Suspend) else None,
            error_code=failure.code if failure else None,
        )


# Answers a script's tool call, given the tool's path and its arguments.
Handler = Callable[[str, Any], Awaitable[Answer]]
