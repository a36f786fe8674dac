"""A `.env` file, however it was saved. Values are literal: `$` and backslashes mean nothing."""

import re
from collections.abc import Callable
from pathlib import Path

from gofer.services.base.errors import GoferError
from gofer.services.base.text import textfile

_ASSIGNMENT = re.compile(r"(?:export\s+|set\s+)?([A-Z_][\w.-]*)\s*=(.*)", re.IGNORECASE | re.ASCII)
_OURS = re.compile("GOFER_|OPENROUTER_|COMPOSIO_|OPENPOKE_", re.IGNORECASE)
# Word processors curl quotes.
_CLOSING = {'"': '"', "'": "'", "\u201c": "\u201d", "\u2018": "\u2019"}
_ODD_SPACES = {0xA0: " ", 0x200B: None, 0xFEFF: None}


def read(path: Path, warn: Callable[[str], None]) -> dict[str, str]:
    """Returns values by upper-case name. No message quotes a line, which may hold a secret."""
    if path.is_dir():  # A virtual environment is often called .env.
        return {}
    try:
        text = textfile.decode(path.read_bytes(), f"The file {path}")
    except FileNotFoundError:
        return {}
    except OSError as error:
        message = f"The file {path} cannot be read: {error.strerror}."
        raise GoferError("bad_setting", message) from None
    values = {}
    for number, line in enumerate(text.translate(_ODD_SPACES).split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            name, value = _assignment(line.strip())
        except ValueError as cause:
            message = f"Line {number} of {path} cannot be read: {cause}."
            if _OURS.search(line):
                raise GoferError("bad_setting", message) from None
            warn(f"{message} It is ignored.")  # The line may be another program's.
            continue
        if value.strip():
            values[name.upper()] = value
    return values


def _assignment(line: str) -> tuple[str, str]:
    if not (found := _ASSIGNMENT.fullmatch(line)):
        raise ValueError("it is not of the form NAME=value")
    name, value = found[1], found[2].strip()
    if not (closing := _CLOSING.get(value[:1])):
        return name, re.split(r"\s#(?:\s|$)|(?<=\S)\s+#", found[2])[0].strip()
    if not (quoted := re.fullmatch(rf".(.*?){closing}(?:\s+#.*)?", value)):
        raise ValueError("its value begins with a quote and does not end with one")
    return name, quoted[1].replace(f"\\{closing}", closing)
