"""Starting Gofer at login: a systemd user unit, or a launchd agent."""

import os
import plistlib
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from gofer.services.base.errors import GoferError

UNIT = "gofer.service"
LABEL = "local.gofer"
RESTART_SECONDS = 5


@dataclass(frozen=True)
class Launch:
    """How the service starts Gofer. It holds no secret: those stay in `.env` and in `home`."""

    home: Path
    folder: Path
    host: str
    port: int

    @property
    def command(self) -> list[str]:
        # -P keeps Python from importing anything from the working folder.
        serve = [sys.executable, "-P", "-m", "gofer", "serve"]
        return [*serve, "--host", self.host, "--port", str(self.port)]

    @property
    def environment(self) -> dict[str, str]:
        """A login has a bare PATH, on which a source's `npx` or `uvx` would not be found."""
        return {"GOFER_HOME": str(self.home), "PATH": os.environ.get("PATH", os.defpath)}


class Systemd:
    logs = f"journalctl --user -u {UNIT}"

    @property
    def file(self) -> Path:
        config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
        return Path(config, "systemd", "user", UNIT)

    def describe(self, launch: Launch) -> bytes:
        # systemd refuses a quote or a backslash in the program's own path, but not in an argument.
        words = ["/bin/sh", "-c", 'exec "$@"', "gofer", *launch.command]
        lines = [
            "[Unit]",
            "Description=Gofer",
            "",
            "[Service]",
            "ExecStart=" + " ".join(_quoted(word).replace("$", "$$") for word in words),
            # This setting takes no quotes. The slash protects a final space or backslash.
            f"WorkingDirectory={str(launch.folder).replace('%', '%%').rstrip('/')}/",
            *(f"Environment={_quoted(f'{k}={v}')}" for k, v in launch.environment.items()),
            "StandardOutput=null",  # The output holds the sign-in link.
            "StandardError=journal",
            "Restart=on-failure",
            f"RestartSec={RESTART_SECONDS}",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return "".join(f"{line}\n" for line in lines).encode()

    def start(self) -> None:
        for words in (["daemon-reload"], ["enable", UNIT], ["restart", UNIT]):
            _run("systemctl", "--user", *words)

    def stop(self) -> None:
        _run("systemctl", "--user", "disable", "--now", UNIT, check=False)

    def is_running(self) -> bool:
        return _run("systemctl", "--user", "is-active", UNIT, check=False).strip() == "active"


class Launchd:
    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"

    @property
    def logs(self) -> str:
        return str(Path.home() / "Library" / "Logs" / "gofer.log")

    def describe(self, launch: Launch) -> bytes:
        """Standard output is dropped, since it holds the sign-in link."""
        agent = {
            "Label": LABEL,
            "ProgramArguments": launch.command,
            "WorkingDirectory": str(launch.folder),
            "EnvironmentVariables": launch.environment,
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_SECONDS,
            "StandardErrorPath": self.logs,
        }
        return plistlib.dumps(agent)

    def start(self) -> None:
        self.stop()
        _run("launchctl", "enable", f"gui/{os.getuid()}/{LABEL}")
        _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.file))

    def stop(self) -> None:
        _run("launchctl", "bootout", f"gui/{os.getuid()}/{LABEL}", check=False)
        for _ in range(100):  # launchctl returns before the agent has gone.
            if not self._state():
                return
            time.sleep(0.1)

    def is_running(self) -> bool:
        return "state = running" in self._state()

    def _state(self) -> str:
        return _run("launchctl", "print", f"gui/{os.getuid()}/{LABEL}", check=False)


Manager = Systemd | Launchd


def manager() -> Manager:
    if sys.platform == "darwin" and shutil.which("launchctl"):
        return Launchd()
    if sys.platform == "linux" and shutil.which("systemctl"):
        return Systemd()
    message = "Starting at login needs systemd or launchd, and this machine has neither."
    raise GoferError("unsupported", message, fix="Have it run `gofer serve` some other way.")


def install(manager: Manager, launch: Launch) -> None:
    """Writes the service's file, over any old one, and starts it. A failure undoes the write."""
    given = [*launch.command, str(launch.folder), *launch.environment.values()]
    if not all(text.isprintable() for text in given):
        raise GoferError("bad_setting", "A service's paths cannot hold control characters.")
    file = manager.file
    before = file.read_bytes() if file.exists() else None
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(manager.describe(launch))
    file.chmod(0o644)  # launchd refuses a file that others may write.
    try:
        manager.start()
    except GoferError:
        if before is None:
            uninstall(manager)
        else:
            file.write_bytes(before)
        raise


def uninstall(manager: Manager) -> None:
    manager.stop()
    if manager.is_running():
        raise GoferError("service_failed", "The service could not be stopped, so it is kept.")
    manager.file.unlink()


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _run(*words: str, check: bool = True) -> str:
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if check and done.returncode:
        raise GoferError("service_failed", f"`{' '.join(words)}` failed: {done.stderr.strip()}")
    return done.stdout
