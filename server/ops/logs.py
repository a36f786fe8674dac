"""Log lines that hold nothing a person wrote.

An exception's message may quote anything: a row, an argument, a model's reply. So an exception is
logged as its type, its code and its stack. A library may format anything into its own message, so
that is logged as the place that it came from.
"""

import json
import logging
import os
import traceback
from datetime import UTC, datetime
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.monitoring import current_job

OWN = "gofer"


def configure(style: str = "text", level: str | None = None) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(LineFormatter(as_json=style == "json"))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger(OWN).setLevel((level or ("info" if style == "json" else "warning")).upper())
    logging.getLogger("dbos").addHandler(logging.NullHandler())  # Otherwise DBOS would print.


class LineFormatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message, job = _message(record), current_job.get({})
        stack = _stack(record.exc_info[1] if record.exc_info else None)
        if self._as_json:
            line = {"time": time, "level": record.levelname.lower(), "logger": record.name}
            more = {"exception": "\n".join(stack)} if stack else {}
            return json.dumps({**line, "message": message, **job, **more})
        ids = "".join(f" {name}={value}" for name, value in job.items())
        return "\n".join([f"{time} {record.levelname} {record.name}: {message}{ids}", *stack])


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] != OWN:
        return f"Reported at {record.pathname}:{record.lineno}"
    if not isinstance(record.args, tuple) or not record.args:
        return record.getMessage()
    return str(record.msg) % tuple(
        _named(one) if isinstance(one, BaseException) else one for one in record.args
    )


def _named(error: BaseException) -> str:
    code: Any = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None)
    if isinstance(error, GoferError):
        code = error.code
    elif isinstance(error, OSError) and isinstance(error.errno, int):
        code = os.strerror(error.errno)
    return f"{type(error).__name__} ({code})" if code else type(error).__name__


def _stack(error: BaseException | None, room: int = 5) -> list[str]:
    """The error, and then what caused it."""
    if error is None or not room:
        return []
    frames = traceback.walk_tb(error.__traceback__)
    lines = [f"  {f.f_code.co_filename}:{line} in {f.f_code.co_name}" for f, line in frames]
    members = error.exceptions[:3] if isinstance(error, BaseExceptionGroup) else ()
    causes = members or [error.__cause__ or error.__context__]
    return [_named(error), *lines, *(line for one in causes for line in _stack(one, room - 1))]
