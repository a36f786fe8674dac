"""Sends a notification from a process of its own. A channel's libraries can take 50 MB.

The server calls `send_with`, and the channel's program calls `main`.
"""

import json
import logging
import socket
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

SECONDS = 45


async def send_with(
    program: Path, job: dict[str, Any], private_origins: Collection[str] | None
) -> None:
    """The program may reach no private address but those of `private_origins`, unless None."""
    # These are imported here to keep them out of the program, which imports this module too.
    from gofer.services.base import subprocesses
    from gofer.services.base.errors import GoferError
    from gofer.services.base.outbound.addresses import ip_addresses_of

    allowed = None if private_origins is None else await ip_addresses_of(private_origins)
    try:
        await subprocesses.run(program, json.dumps([job, allowed]).encode(), SECONDS)
    except GoferError as error:
        raise GoferError("not_delivered", f"It was not delivered: {error}.") from None


def main(send: Callable[..., None]) -> None:
    """Calls `send` with the job's items. It reports a failure by `sys.exit`, with a sentence."""
    logging.disable()  # A library's log may quote the target, which is a secret.
    job, allowed = json.load(sys.stdin)
    if allowed is not None:
        _keep_to_public_addresses(allowed)
    try:
        send(**job)
    except Exception:
        sys.exit("the service could not be reached")


def _keep_to_public_addresses(allowed: list[str]) -> None:
    """Checks each connection as it is made, since a name or a redirect can lead anywhere."""
    from gofer.services.base.outbound import is_public

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.sendto"):
            host = arguments[1][0] if isinstance(arguments[1], tuple) else "localhost"
            found = [str(each[4][0]) for each in socket.getaddrinfo(host, None)]
            if not all(address in allowed or is_public(address) for address in found):
                sys.exit("only the owner can connect to a private address")

    sys.addaudithook(check)
