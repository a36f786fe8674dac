"""Starting Gofer at login: a systemd user unit, a launchd agent, or a scheduled task on Windows."""

import getpass
import os
import plistlib
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

import psutil
from platformdirs import user_data_path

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
    def arguments(self) -> list[str]:
        return ["serve", "--host", self.host, "--port", str(self.port)]

    @property
    def command(self) -> list[str]:
        # -P keeps Python from importing anything from the working folder.
        return [sys.executable, "-P", "-m", "gofer", *self.arguments]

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
        _run("launchctl", "enable", f"{_login_domain()}/{LABEL}")
        _run("launchctl", "bootstrap", _login_domain(), str(self.file))

    def stop(self) -> None:
        _run("launchctl", "bootout", f"{_login_domain()}/{LABEL}", check=False)
        for _ in range(100):  # launchctl returns before the agent has gone.
            if not self._state():
                return
            time.sleep(0.1)

    def is_running(self) -> bool:
        return "state = running" in self._state()

    def _state(self) -> str:
        return _run("launchctl", "print", f"{_login_domain()}/{LABEL}", check=False)


class TaskScheduler:
    """A task that names its own user needs no administrator."""

    @property
    def file(self) -> Path:
        return user_data_path("gofer", False) / "task.xml"

    @property
    def logs(self) -> str:
        return str(self.file.with_name("gofer.log"))

    @property
    def _name(self) -> str:
        return f"Gofer for {getpass.getuser()}"  # All users' tasks are in one list.

    def describe(self, launch: Launch) -> bytes:
        """Windows restarts no task that fails, so the second trigger starts it if it is stopped."""
        user = "\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()]))
        words = ["-P", "-m", "gofer.server.cli.windows_task", str(launch.home), self.logs]
        return f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <LogonTrigger><UserId>{escape(user)}</UserId></LogonTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>{escape(user)}</UserId>
      <LogonType>InteractiveToken</LogonType>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>"{escape(str(Path(sys.executable).with_name("pythonw.exe")))}"</Command>
      <Arguments>{escape(subprocess.list2cmdline([*words, *launch.arguments]))}</Arguments>
      <WorkingDirectory>{escape(str(launch.folder))}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>
""".encode("utf-16")

    def start(self) -> None:
        self.stop()
        _run("schtasks", "/Create", "/TN", self._name, "/XML", str(self.file), "/F")
        _run("schtasks", "/Run", "/TN", self._name)

    def stop(self) -> None:
        _run("schtasks", "/End", "/TN", self._name, check=False)
        for _ in range(10):
            if not self.is_running():
                _run("schtasks", "/Delete", "/TN", self._name, "/F", check=False)
                return
            time.sleep(0.5)

    def is_running(self) -> bool:
        """This asks PowerShell, since `schtasks` answers in the user's language."""
        name = self._name.replace("'", "''")
        question = f"(Get-ScheduledTask -TaskName '{name}').State"
        answer = _run("powershell", "-NoProfile", "-Command", question, check=False)
        return answer.strip() == "Running"


Manager = Systemd | Launchd | TaskScheduler


def manager() -> Manager:
    if sys.platform == "darwin" and shutil.which("launchctl"):
        return Launchd()
    if sys.platform == "linux" and shutil.which("systemctl"):
        return Systemd()
    if sys.platform == "win32":
        return TaskScheduler()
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


def _login_domain() -> str:
    return f"gui/{psutil.Process().uids().real}"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _run(*words: str, check: bool = True) -> str:
    done = subprocess.run(
        words, capture_output=True, encoding="locale", errors="replace", check=False
    )
    if check and done.returncode:
        raise GoferError("service_failed", f"`{' '.join(words)}` failed: {done.stderr.strip()}")
    return done.stdout
