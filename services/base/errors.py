"""The error that people, scripts and models are shown."""

import re
from typing import Any

from gofer.services.base import jargon

# A person is shown one of these if nothing remains of an error without its ids and paths.
_BY_CODE = {
    "blocked": "A policy blocked it.",
    "declined": "It was not approved, so it did not run.",
    "not_found": "That is no longer there. Reload the page to see what is.",
    "invalid_arguments": "Something that was entered cannot be used, so nothing was changed.",
    "outcome_unknown": "It may or may not have happened. Check before you try again.",
}


class GoferError(Exception):
    """An expected failure. It says what did and did not happen, and never quotes a secret.

    Its text is for models and programs. A person is shown `plain`, which names no id, tool path,
    field path or Python value. Give one where leaving those out would lose the point.
    """

    def __init__(self, code: str, message: str, *, fix: str = "", plain: str = "") -> None:
        super().__init__(f"{message} {fix}".strip())
        self.code = code
        self._message, self._plain = message, plain

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets an error come back from a worker process, whatever its constructor takes."""
        return Exception.__new__, (type(self), *self.args), self.__dict__

    @property
    def plain(self) -> str:
        if self._plain:
            return self._plain
        if self.code == "outcome_unknown" and jargon.is_in(self._message):
            return _BY_CODE[self.code]
        if jargon.removed(self._message):
            return jargon.removed(str(self))
        return _BY_CODE.get(self.code, "That did not work.")


def plain_cause(failure: str) -> str:
    """Tells a person why a script or a job failed, given the stored text of the failure."""
    code = re.search(r"\btools\S+ failed \((\w+)\): ", failure)
    # The sentence that says the outcome is unknown names the tool, so it would be removed.
    if code and code[1] == "outcome_unknown":
        return _BY_CODE[code[1]]
    stock = _BY_CODE.get(code[1]) if code else None
    return jargon.removed(failure)[:500] or stock or "The Activity page has the details."
