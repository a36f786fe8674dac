"""The names that Gofer uses from imapclient, which ships without types."""

from collections.abc import Callable

from imapclient import (  # type: ignore[import-untyped]
    IMAPClient,
    SocketTimeout,
    exceptions,
    imap_utf7,
)

__all__ = [
    "CONNECTION_ERRORS",
    "IMAPClient",
    "ImapError",
    "LoginError",
    "SocketTimeout",
    "decode_utf7",
]

decode_utf7: Callable[[bytes], str] = imap_utf7.decode
ImapError: type[Exception] = exceptions.IMAPClientError
LoginError: type[Exception] = exceptions.LoginError
# After these the connection cannot be used again. Some of them are also an `ImapError`.
CONNECTION_ERRORS: tuple[type[Exception], ...] = (
    OSError,
    UnicodeError,
    exceptions.IMAPClientAbortError,
    exceptions.ProtocolError,
)
