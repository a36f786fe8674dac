"""What is used of imapclient, which ships without types."""

from imapclient import IMAPClient, SocketTimeout, exceptions  # type: ignore[import-untyped]

__all__ = ["BROKEN", "IMAPClient", "ImapError", "LoginError", "SocketTimeout"]

ImapError: type[Exception] = exceptions.IMAPClientError
LoginError: type[Exception] = exceptions.LoginError
# After these the connection cannot be used again. Some of them are also an `ImapError`.
BROKEN: tuple[type[Exception], ...] = (
    OSError,
    UnicodeError,
    exceptions.IMAPClientAbortError,
    exceptions.ProtocolError,
)
