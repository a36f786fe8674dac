"""A folder on a small file system of its own, which can be full for a while.

`RLIMIT_FSIZE` would not do where mounting is refused: sandboxes inherit it, and die of SIGXFSZ.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory


@dataclass
class Disk:
    folder: Path
    can_fill: bool

    @contextmanager
    def full(self):
        assert self.can_fill, "this would fill the machine's own disk"
        filler = self.folder / "filler"
        try:
            with filler.open("ab", buffering=0) as file, suppress(OSError):
                most = max(1, shutil.disk_usage(filler).free - 2**22)
                os.posix_fallocate(file.fileno(), 0, most)
                while True:
                    file.write(bytes(4096))
            yield
        finally:
            filler.unlink(missing_ok=True)


@contextmanager
def made():
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # Postgres may run as another user
        command = ["mount", "-t", "tmpfs", "-o", "size=400m,mode=755", "tmpfs", folder]
        is_mounted = subprocess.run(command, capture_output=True).returncode == 0
        try:
            yield Disk(Path(folder), is_mounted)
        finally:
            if is_mounted:
                subprocess.run(["umount", "--lazy", folder], check=True)
