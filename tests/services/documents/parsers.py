"""Functions that behave as parsers do on hostile files. A worker imports this module."""

import os
import re
import time
from pathlib import Path

from gofer.services.base.errors import GoferError


def shout(text):
    print("Libraries print warnings.")
    return text.upper(), os.getpid()


def backtrack(started=None):
    """Never lets go of the interpreter, as a loop in C would not."""
    if started:
        Path(started).write_text(str(os.getpid()))
    re.match(r"(a+)+$", "a" * 80 + "b")


def wait_for(path):
    while not Path(path).exists():
        time.sleep(0.01)
    return "done"


def hoard(megabytes):
    """Takes a little more than the cap, which Linux allows, so that the server must notice."""
    kept = b"x" * megabytes * 2**20
    time.sleep(60)
    return len(kept)


def recurse():
    recurse()


def refuse():
    raise GoferError("locked", "It needs a password.", fix="Ask for it.", plain="It is locked.")


def environment():
    return dict(os.environ)
