"""What is installed, and that it works beside a program's own modules."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.programs import program

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
HOST = """
import asyncio
import agents, server, services
import gofer

async def main():
    async with gofer.Gofer(home="data") as assistant:
        print((await assistant.run("return 6 * 7")).output)

asyncio.run(main())
print(agents.OWN, server.OWN, services.OWN)
print(gofer.server.__file__)
"""


def run_host_program(folder, gofer_folder):
    """Runs a program whose own modules are named as the repository's top-level folders are."""
    for name in ("agents", "server", "services"):
        (folder / f"{name}.py").write_text(f"OWN = {name!r}")
    (folder / "main.py").write_text(HOST)
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(gofer_folder)}, "text": True}
    ran = subprocess.run([sys.executable, "main.py"], capture_output=True, **options)
    assert ran.returncode == 0, ran.stderr
    *printed, location = ran.stdout.splitlines()
    assert printed == ["42", "agents server services"]
    assert Path(location).is_relative_to(gofer_folder)


def test_a_wheel_built_from_the_source_archive_owns_only_the_name_gofer(tmp_path):
    subprocess.run([program("uv"), "build", "--quiet", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
        wheel.extractall(tmp_path / "site")
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"gofer"}
    assert {"gofer/py.typed", "gofer/server/static/app.js"} <= set(names)
    run_host_program(tmp_path, tmp_path / "site")


def test_a_clone_without_symbolic_links_runs(tmp_path):
    clone = tmp_path / "clone"
    (clone / "gofer").mkdir(parents=True)
    shutil.copy(ROOT / "gofer" / "__init__.py", clone / "gofer")
    for name in ("agents", "server", "services"):
        shutil.copytree(ROOT / name, clone / name)
        (clone / "gofer" / name).write_text(f"../{name}")  # Git writes a link as this file.
    run_host_program(tmp_path, clone)
