"""A folder whose disk can be full for a while."""

import os
import resource
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


class Disk:
    def __init__(self, folder, is_mounted):
        self.folder, self._is_mounted = folder, is_mounted
        self.method = "tmpfs" if is_mounted else "RLIMIT_FSIZE"

    @contextmanager
    def full(self, pids):
        """Without a file system of its own, only the processes `pids` find it so."""
        filler = self.folder / "filler"
        try:
            if self._is_mounted:
                _fill(filler)
            else:
                _limit(pids, 0)
            yield
        finally:
            filler.unlink(missing_ok=True)
            _limit(pids, resource.RLIM_INFINITY)


@contextmanager
def made(mount):
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # Postgres may run as another user
        command = ["mount", "-t", "tmpfs", "-o", "size=400m,mode=755", "tmpfs", folder]
        is_mounted = mount and subprocess.run(command, capture_output=True).returncode == 0
        try:
            yield Disk(Path(folder), is_mounted)
        finally:
            if is_mounted:
                subprocess.run(["umount", "--lazy", folder], check=True)


def _fill(path):
    with path.open("ab", buffering=0) as file, suppress(OSError):
        os.posix_fallocate(file.fileno(), 0, max(1, shutil.disk_usage(path).free - 2**22))
        while True:
            file.write(bytes(4096))


def _limit(pids, size):
    for pid in pids:
        with suppress(ProcessLookupError):
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
