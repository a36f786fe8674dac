"""A pool of a few IMAP connections, each used by one thread at a time."""

import asyncio
import re
import socket
import ssl
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from gofer.services.base.errors import GoferError
from gofer.services.features.mail.imap import errors, tls
from gofer.services.features.mail.imap.header_search import HeaderSearch
from gofer.services.features.mail.imap.library import (
    CONNECTION_ERRORS,
    IMAPClient,
    ImapError,
    LoginError,
    SocketTimeout,
)
from gofer.services.features.mail.imap.session import ImapSession
from gofer.services.features.mail.imap.urls import MailServer

SIZE = 3  # Servers allow about ten, and the person's other mail programs need some.
BACKOFF = (0.0, 1.0)
GREETING_SECONDS = 15
_TEMPORARY = re.compile(r"\[(UNAVAILABLE|INUSE|LIMIT)\]|too many|try again", re.I)

T = TypeVar("T")


def connect(server: MailServer) -> Any:
    with _opening(server, tls.context_for(server)) as client:
        tls.check(server, _certificate_of(client))
        _sign_in(client, server)
    return client


def certificate(server: MailServer, context: ssl.SSLContext) -> bytes | None:
    """Connects without signing in. Returns None if the server offers no encryption."""
    with _opening(server, context) as client:
        found = _certificate_of(client)
    discard(client)
    return found


@contextmanager
def _opening(server: MailServer, context: ssl.SSLContext) -> Iterator[Any]:
    """A new connection, encrypted if the server can be. It is closed only on a failure."""
    client: Any = None
    try:
        server.check_name()
        timeout: Any = SocketTimeout(GREETING_SECONDS, 60)
        client = IMAPClient(server.host, server.port, True, server.tls, False, context, timeout)
        server.check_peer(client.socket().getpeername()[0])
        client.normalise_times = False
        # The library writes a command in pieces, and each would wait for the last one's ACK.
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not server.tls and client.has_capability("STARTTLS"):
            client.starttls(context)
        yield client
    except Exception as error:  # What answers may not be an IMAP server at all.
        if client:
            discard(client)
        if isinstance(error, GoferError):
            raise
        if isinstance(error, LoginError) and not isinstance(error.__context__, CONNECTION_ERRORS):
            said = re.sub(r"""^b(['"])(.*)\1$""", r"\2", str(error))
            if "[AUTHENTICATIONFAILED]" in said or not _TEMPORARY.search(said):
                raise errors.rejected(server, said) from None
        raise errors.failure(server, error) from None


def _certificate_of(client: Any) -> bytes | None:
    link = client.socket()
    return link.getpeercert(binary_form=True) if isinstance(link, ssl.SSLSocket) else None


def _sign_in(client: Any, server: MailServer) -> None:
    has_login = not client.has_capability("LOGINDISABLED")
    if not has_login and not client.has_capability("AUTH=PLAIN"):
        raise errors.takes_no_password(server)
    # LOGIN takes only ASCII, and the library does not quote the user name.
    if has_login and server.password.isascii() and re.fullmatch(r"[A-Za-z0-9@._+-]+", server.user):
        client.login(server.user, server.password)
    else:
        client.plain_login(server.user, server.password)
    # Some servers open no folder until they get ID, and those that do not offer it hang up on it.
    if client.has_capability("ID"):
        client.id_({"name": "Gofer"})


def interrupt(client: Any) -> None:
    """Wakes the thread that is waiting on this connection."""
    with suppress(OSError):
        socket.socket.shutdown(client.socket(), socket.SHUT_RDWR)


def discard(client: Any) -> None:
    with suppress(OSError):
        client.shutdown()


class ImapPool:
    def __init__(self, server: MailServer) -> None:
        self._server = server
        self._threads = ThreadPoolExecutor(SIZE, "imap")
        self._idle: list[Any] = []
        self._busy: set[Any] = set()
        self._headers = HeaderSearch()
        self._closed = False

    async def read(self, work: Callable[..., T], *arguments: Any) -> T:
        """Runs `work(session, *arguments)`, and tries again if the connection fails."""
        for pause in BACKOFF:
            try:
                return await self._start(work, arguments, False)
            except GoferError as error:
                if error.code != "mail_unavailable" or self._closed:
                    raise
            await asyncio.sleep(pause)
        return await self._start(work, arguments, False)

    repeat = read  # This is for a write that recognises what an earlier try has done.

    async def write(self, work: Callable[..., T], *arguments: Any) -> T:
        """Runs `work` once, on a connection that has just been seen to work."""
        return await self._start(work, arguments, True)

    async def close(self) -> None:
        self._closed = True
        for client in list(self._busy):
            interrupt(client)
        self._threads.shutdown(wait=False)
        self._drop_idle()

    async def _start(self, work: Callable[..., T], arguments: tuple[Any, ...], test: bool) -> T:
        self._must_be_open()
        return await asyncio.wrap_future(self._threads.submit(self._run, work, arguments, test))

    def _run(self, work: Callable[..., T], arguments: tuple[Any, ...], test: bool) -> T:
        self._must_be_open()
        client, sound = self._take(test), False
        self._busy.add(client)
        try:
            result, sound = work(ImapSession(client, self._headers), *arguments), True
            return result
        except GoferError:
            sound = True
            raise
        except CONNECTION_ERRORS as error:
            self._drop_idle()  # Whatever broke this one has probably broken them too.
            raise errors.failure(self._server, error) from None
        except ImapError as error:
            said = self._server.quoting(error)
            code = "too_large" if re.search("TOOBIG|too (large|big)", said) else "mail_refused"
            code = "mail_unavailable" if _TEMPORARY.search(said) else code
            raise GoferError(code, f"{self._server.host} refused the request ({said}).") from None
        finally:
            self._busy.discard(client)
            self._idle.append(client) if sound else discard(client)
            if self._closed:
                self._drop_idle()

    def _take(self, test: bool) -> Any:
        with suppress(IndexError):
            client = self._idle.pop()
            with suppress(ImapError, *CONNECTION_ERRORS):
                if test:
                    client.noop()
                return client
            discard(client)
        return connect(self._server)

    def _drop_idle(self) -> None:
        with suppress(IndexError):
            while True:
                discard(self._idle.pop())

    def _must_be_open(self) -> None:
        if self._closed:
            raise GoferError("mail_unavailable", "This mailbox has been disconnected.")
