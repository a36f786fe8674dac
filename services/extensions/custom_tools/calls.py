"""Serves the calls of `tools.custom.*`."""

import json
from dataclasses import dataclass
from typing import Any

from gofer.services.core.scripts.scripts import JAVASCRIPT, TYPESCRIPT, Scripts
from gofer.services.extensions.custom_tools import records
from gofer.services.extensions.sources.kind import Description
from gofer.services.extensions.sources.link import Link


@dataclass(frozen=True)
class CustomToolKind:
    """The kind of source that holds a person's custom tools."""

    scripts: Scripts

    async def load(self, link: Link) -> Description:
        return await link.caller.store.read(records.description)

    async def call(self, link: Link, binding: dict[str, Any], arguments: dict[str, Any]) -> Any:
        if link.caller.language in (TYPESCRIPT, JAVASCRIPT):
            # The engine adds this version's code to the answer, and the calling script runs it.
            return binding
        program = await link.caller.store.read(records.program, **binding)
        return await self.scripts.within(link.caller, script_for(program, arguments))


def script_for(program: dict[str, Any], arguments: dict[str, Any]) -> str:
    """Returns a script that runs a tool.

    It embeds the code, so that it resumes with that version.
    """
    given = f"const tool = {json.dumps(program)}, input = {json.dumps(json.dumps(arguments))}"
    return f"{given}\nreturn await $runTool(tool, input)"
