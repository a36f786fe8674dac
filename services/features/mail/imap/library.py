"""The names that Gofer uses from imapclient, which ships without types."""

from imapclient import IMAPClient, SocketTimeout, exceptions  # type: ignore[import-untyped]

__all__ = ["CONNECTION_ERRORS", "IMAPClient", "ImapError", "LoginError", "SocketTimeout"]

ImapError: type[Exception] = exceptions.IMAPClientError
LoginError: type[Exception] = exceptions.LoginError
# After these the connection cannot be used again. Some of them are also an `ImapError`.
CONNECTION_ERRORS: tuple[type[Exception], ...] = (
    OSError,
    UnicodeError,
    exceptions.IMAPClientAbortError,
    exceptions.ProtocolError,
)
