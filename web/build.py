"""The hatch hook that bundles the UI, the compiler and the default modules. None is committed."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from deno import find_deno_bin
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def deno_binary() -> str:
    try:
        return find_deno_bin()
    except FileNotFoundError:  # pip's build isolation puts Deno on PATH, not beside Python.
        return shutil.which("deno") or "deno"


class BundleWeb(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        web, static = Path(self.root, "web"), Path(self.root, "server", "static")
        shutil.copytree(web / "public", static, dirs_exist_ok=True)
        bundle = [deno_binary(), "bundle", "--quiet", "--minify", "--platform=browser"]
        environment = {**os.environ, "DENO_NO_UPDATE_CHECK": "1"}
        for entry, output in [("main.tsx", "app.js"), ("styles/main.css", "app.css")]:
            command = [*bundle, "--output", str(static / output), entry]
            subprocess.run(command, cwd=web, env=environment, check=True)
        compiler = Path(self.root, "services", "extensions", "custom_tools", "compiler")
        command = [deno_binary(), "run", "--quiet", "--allow-all", "build.ts"]
        subprocess.run(command, cwd=compiler, env=environment, check=True)
