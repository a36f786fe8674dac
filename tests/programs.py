import asyncio
import os
import shutil

import pytest


def program(*names):
    """The path of a program that a test needs. Its absence skips the test, but never in CI."""
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


async def npm_install(folder, *packages):
    command = [program("npm"), "install", "--silent", "--ignore-scripts", "--prefer-offline"]
    process = await asyncio.create_subprocess_exec(*command, "--prefix", folder, *packages)
    if await process.wait():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{packages[0]} cannot be had")
