"""`gofer service`, with stand-ins for the service managers: no real service is touched."""

import asyncio
import os
import plistlib
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from gofer.server.ops import autostart
from gofer.services.base.errors import GoferError
from tests.harness import command
from tests.programs import program

ODD = """100% "odd" $HOME it's \\ """
STAND_IN = """#!/bin/sh
echo "$*" >> "$HOME/calls"
case "$*" in
  *restart*|bootstrap*|/Run*)
    [ -e "$HOME/broken" ] && echo no bus >&2 && exit 1; echo on > "$HOME/on";;
  *disable*|bootout*|/End*) : > "$HOME/on";;
  *is-active*) [ -s "$HOME/on" ] && echo active;;
  print*) [ -s "$HOME/on" ] && echo "state = running";;
  *Get-ScheduledTask*) [ -s "$HOME/on" ] && echo Running;;
esac
"""


@pytest.fixture
def verify():
    return program("systemd-analyze")


@pytest.fixture
def login(tmp_path, monkeypatch):
    for name in ("systemctl", "launchctl", "schtasks", "powershell"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
async def test_the_unit_is_valid_with_odd_paths_and_holds_no_secret(verify, login):
    (folder := login / ODD).mkdir()
    (folder / ".env").write_text("GOFER_TOKEN=from-the-file\n")
    settings = {"home": folder / "data", "token": "from-the-shell", "model_api_key": "a-key"}
    ran = await command(settings, "service", "install", "--port", 8123)
    assert "http://127.0.0.1:8123/login?token=from-the-file" in ran.out, ran.err
    assert "GOFER_MODEL_API_KEY, GOFER_TOKEN" in ran.err
    assert "--user enable gofer.service" in (login / "calls").read_text()

    unit = login / ".config/systemd/user/gofer.service"
    assert not any(secret in unit.read_text() for secret in ("from-the", "a-key"))
    env = {**os.environ, "XDG_RUNTIME_DIR": str(login), "SYSTEMD_LOG_LEVEL": "debug"}
    checked = await asyncio.to_thread(
        subprocess.run,
        [verify, "--user", "--man=no", "verify", unit],
        env=env,
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stderr
    assert f"WorkingDirectory: {folder}\n" in checked.stdout
    assert f"Environment: GOFER_HOME={folder}/data\n" in checked.stdout

    assert (await command(settings, "service", "status", "--json")).json["running"]
    assert (await command(settings, "service", "uninstall")).code == 0
    assert not unit.exists()
    assert (await command(settings, "service", "status")).code == 1


def test_the_launchd_agent_starts_at_login_and_after_a_failure(login, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    manager = autostart.manager()
    autostart.install(manager, autostart.Launch(login / "<data>", login / ODD, "127.0.0.1", 8001))
    agent = plistlib.loads(manager.file.read_bytes())
    assert agent["ProgramArguments"][0] == sys.executable
    assert agent["WorkingDirectory"] == str(login / ODD)
    assert agent["EnvironmentVariables"]["GOFER_HOME"] == str(login / "<data>")
    assert (agent["RunAtLoad"], agent["KeepAlive"]) == (True, {"SuccessfulExit": False})
    assert manager.is_running()
    autostart.uninstall(manager)
    assert not manager.is_running()


def test_the_windows_task_is_the_users_own_and_has_no_time_limit(login, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setenv("USERDOMAIN", "R&D")
    manager = autostart.manager()
    autostart.install(manager, autostart.Launch(login / "Zoë's <data>", login, "127.0.0.1", 8001))
    task = ElementTree.fromstring(manager.file.read_bytes())
    assert task.findtext(".//{*}LogonTrigger/{*}UserId").startswith("R&D\\")
    assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    assert task.findtext(".//{*}Command").endswith('pythonw.exe"')
    expected = f'windows_task "{login}/Zoë\'s <data>" {manager.logs} serve --host 127.0.0.1'
    assert expected in task.findtext(".//{*}Arguments")
    assert manager.is_running()
    autostart.uninstall(manager)
    assert not manager.is_running()
    assert (login / "calls").read_text().split("/Run")[1].count("/Delete") == 1


@pytest.mark.slow
def test_the_windows_task_logs_errors_and_needs_no_standard_streams(tmp_path):
    program = "import runpy, sys; sys.stdout = sys.stderr = None; "
    program += "runpy.run_module('gofer.server.cli.windows_task', run_name='__main__')"
    words = [tmp_path / "data", tmp_path / "log", "restore", "missing.zip"]
    ran = subprocess.run([sys.executable, "-c", program, *words], cwd=tmp_path, check=False)
    assert (ran.returncode, (tmp_path / "data").is_dir()) == (1, True)
    assert "missing.zip" in (tmp_path / "log").read_text()


def test_installing_again_rewrites_the_unit_of_the_last_release(login):
    manager, launch = autostart.Systemd(), autostart.Launch(login, login, "127.0.0.1", 8001)
    manager.file.parent.mkdir(parents=True)
    manager.file.write_bytes(manager.describe(launch).replace(b'"-m" "gofer"', b'"-m" "server"'))
    assert '"-m" "server"' in manager.file.read_text()
    autostart.install(manager, launch)
    assert '"-m" "gofer" "serve"' in manager.file.read_text()
    assert "daemon-reload" in (login / "calls").read_text()


def test_a_service_that_cannot_start_is_explained_and_leaves_no_file(login):
    (login / "broken").touch()
    with pytest.raises(GoferError, match="no bus"):
        autostart.install(autostart.Systemd(), autostart.Launch(login, login, "127.0.0.1", 8001))
    assert not autostart.Systemd().file.exists()
    for name in ("systemctl", "launchctl"):
        (login / name).unlink()
    with pytest.raises(GoferError, match="needs systemd or launchd"):
        autostart.manager()
