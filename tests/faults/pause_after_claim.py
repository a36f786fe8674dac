"""Gofer that stops itself, as with SIGSTOP, as soon as it has stored its claim on a mail."""

import os
import signal

from gofer.server.cli import main
from gofer.services.base.storage import Store
from gofer.services.features.mail import sender

write = Store.write


async def write_and_pause(store, work, /, *arguments, **options):
    result = await write(store, work, *arguments, **options)
    if work is sender._mark_sending and "approved" in arguments:
        os.kill(os.getpid(), signal.SIGSTOP)
    return result


if __name__ == "__main__":
    Store.write = write_and_pause
    main()
