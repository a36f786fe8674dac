"""The error that people, scripts and models are shown."""


class GoferError(Exception):
    """An expected failure. It says what did and did not happen, and never quotes a secret."""

    def __init__(self, code: str, message: str, *, fix: str = "") -> None:
        super().__init__(f"{message} {fix}".strip())
        self.code = code
