"""The program of the Windows task: `pythonw -m` this, the data folder, the log, and a command.

A task can set no variable and redirect no output, and `pythonw`, which opens no window, has none.
"""

import os
import sys
from pathlib import Path

from gofer.server import cli


def main(home: str, log: str, *command: str) -> None:
    os.environ["GOFER_HOME"] = home
    sys.argv[1:] = command
    # Standard output is dropped, since it holds the sign-in link. Both last as long as the process.
    sys.stdout = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.stderr = Path(log).open("a", buffering=1, encoding="utf-8")  # noqa: SIM115
    cli.main()


if __name__ == "__main__":
    main(*sys.argv[1:])
