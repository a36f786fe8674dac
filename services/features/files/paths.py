"""Checks and normalises the paths of files in a workspace."""

import re
import unicodedata

from gofer.services.base.errors import GoferError
from gofer.services.base.text import media_types

MAX_CHARS = 255
_UNSEEN = ("Cc", "Cs", "Zl", "Zp")
# These can make `fdp.exe` read as `exe.pdf`.
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_OFFICE = "application/vnd.openxmlformats-officedocument."
# Python asks the system, which may not know these, and on Windows calls a CSV file an Excel one.
_TYPES = {
    "docx": f"{_OFFICE}wordprocessingml.document",
    "xlsx": f"{_OFFICE}spreadsheetml.sheet",
    "pptx": f"{_OFFICE}presentationml.presentation",
    "csv": "text/csv",
    "webp": "image/webp",
}


def checked(path: str) -> str:
    """The normal form of a path. Raises for one that could lead out of its workspace."""
    parts = [
        part for part in unicodedata.normalize("NFC", path).split("/") if part not in ("", ".")
    ]
    tidy = "/".join(parts)
    if path.startswith("/") or re.match(r"[A-Za-z]:", tidy):
        cause = "it is absolute"
    elif any(not part.strip(". ") for part in parts):  # Windows reads `.. ` as `..`
        cause = "it leaves its folder"
    elif "\\" in path or any(map(_is_unseen, path)):
        cause = "it holds a backslash or a control character"
    elif not 0 < len(tidy) <= MAX_CHARS:
        cause = f"it must have 1 to {MAX_CHARS} characters"
    else:
        return tidy
    fix = 'Give a path inside your workspace, such as "reports/march.csv".'
    raise GoferError("bad_path", f"{path[:80]!r} cannot name a file: {cause}.", fix=fix)


def name_for(given: str) -> str:
    """A safe file name made from one that came from outside. It is never refused."""
    last = re.split(r"[/\\:]", unicodedata.normalize("NFC", given))[-1]
    name = "".join(character for character in last if not _is_unseen(character))[-150:].strip()
    return name if name.strip(". ") else "file"


def type_of(name: str) -> str:
    if known := _TYPES.get(name.rpartition(".")[2].lower()):
        return known
    return media_types.of_name(name) or "application/octet-stream"


def _is_unseen(character: str) -> bool:
    return unicodedata.category(character) in _UNSEEN or bool(_REORDERING.match(character))
