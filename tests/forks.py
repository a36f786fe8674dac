"""Starts Gofer's processes by forking one that has imported everything already.

Importing takes about three seconds, and the tests start hundreds of processes. Each fork is a
real process, with its own environment, pipes and exit status. Where there is no safe fork, and
with `fresh=True`, Python is started anew.
"""

import asyncio
import atexit
import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
PIPE, STDOUT = asyncio.subprocess.PIPE, asyncio.subprocess.STDOUT
LINE_BYTES = 2**24
GC_THRESHOLD = 50_000  # The tests collect garbage less often than Python would, to save time.


async def start(module, arguments, env, cwd, *, fresh=False, stdin=None, stdout=None, stderr=None):
    """Does what `create_subprocess_exec` would for `python -m module`."""
    arguments = list(map(str, arguments))
    if fresh or sys.platform != "linux":
        pipes = {"stdin": stdin, "stdout": stdout, "stderr": stderr, "limit": LINE_BYTES}
        command = [sys.executable, "-m", module, *arguments]
        return await asyncio.create_subprocess_exec(*command, env=env, cwd=cwd, **pipes)

    process, theirs, ours = Fork(), [0, 1, 2], []
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if (stdin, stdout, stderr)[number] == PIPE:
            near, far = os.pipe()[:: -1 if name == "stdin" else 1]
            setattr(process, name, near if name == "stdin" else await _reader(near))
            theirs[number] = far
            ours.append(far)
    if stderr == STDOUT:
        theirs[2] = theirs[1]
    news, told = os.pipe()
    request = json.dumps([module, arguments, env, str(cwd)]).encode()
    socket.send_fds(_server(), [request], [*theirs, told])
    for descriptor in (*ours, told):
        os.close(descriptor)
    await process.follow(await _reader(news))
    return process


class Fork:
    """As much of `asyncio.subprocess.Process` as the tests use."""

    stdin = stdout = stderr = returncode = None

    async def follow(self, news):
        async def until_ended():
            self.returncode = int(await news.readline())
            return self.returncode

        self.pid = int(await news.readline())
        self._ended = asyncio.create_task(until_ended())

    async def wait(self):
        return await asyncio.shield(self._ended)

    async def communicate(self, given):
        def write():
            with open(self.stdin, "wb") as pipe:  # noqa: PTH123
                pipe.write(given)

        reads = self.stdout.read(), self.stderr.read()
        out, err, *_ = await asyncio.gather(*reads, asyncio.to_thread(write), self.wait())
        return out, err

    def send_signal(self, number):
        if self.returncode is not None:
            raise ProcessLookupError
        os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


async def _reader(descriptor):
    reader = asyncio.StreamReader(LINE_BYTES)
    pipe = os.fdopen(descriptor, "rb", 0)
    loop = asyncio.get_running_loop()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), pipe)
    return reader


@cache
def _server():
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with theirs:
        process = subprocess.Popen([sys.executable, "-m", __name__], stdin=theirs, cwd=ROOT)
    atexit.register(process.wait)
    atexit.register(ours.close)  # The server ends when this closes.
    return ours


def _import_everything():
    import gofer.agents.engine.cluster
    import gofer.server.cli
    import gofer.server.http.lifecycle
    import gofer.services.base.model.transport  # noqa: F401
    from gofer.server.application import build_container
    from gofer.server.http.app import routes_of
    from gofer.server.settings import Settings
    from gofer.services.features.accounts import composio

    composio._sdk()
    with TemporaryDirectory() as home:
        routes_of(build_container(Settings.model_construct(home=Path(home))).features)
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD)


def _serve():
    """Returns only in a new fork, with what it is to run."""
    requests = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, 2**18, 4)
        if not request:
            os._exit(0)
        if os.fork():
            for descriptor in descriptors:
                os.close(descriptor)
            continue
        # This process only stays to report the id and the exit status of the next.
        requests.close()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        *streams, news = descriptors
        pid = os.fork()
        for number, descriptor in enumerate(streams):
            if not pid:
                os.dup2(descriptor, number)
            os.close(descriptor)
        if not pid:
            os.close(news)
            return json.loads(request)
        try:
            os.write(news, b"%d\n" % pid)
            os.write(news, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        finally:
            os._exit(0)


def _run(module, arguments, env, cwd):
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    os.chdir(cwd)
    sys.path[1:1] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = [module, *arguments]
    sys.stdin, sys.stdout = os.fdopen(0, closefd=False), os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def _exit_at_once(status):
    """Python's last step, taking each module apart, would copy most of the parent's memory."""
    if status:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status[0])


if __name__ == "__main__":
    exit_status = []
    atexit.register(_exit_at_once, exit_status)  # It is the first, so it runs after all others.
    _import_everything()
    try:
        _run(*_serve())
        exit_status.append(0)
    except SystemExit as ending:
        exit_status += [ending.code or 0] if isinstance(ending.code or 0, int) else []
        raise
