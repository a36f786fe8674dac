"""What the tests of API descriptions share."""

import json
import os
import subprocess
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

from deno import find_deno_bin
from starlette.requests import Request
from starlette.responses import Response

from gofer.services.core.toolbox import rules


def discovery_documents():
    folder = Path(find_spec("googleapiclient").origin).parent / "discovery_cache/documents"
    return sorted(file for file in folder.glob("*.json") if file.name != "index.json")


def described(path, takes=None, gives=None, definitions=None, description=""):
    """As much of a source's tool as the TypeScript writer reads."""
    schemas = dict(input_schema=takes or {}, output_schema={} if gives is None else gives)
    return SimpleNamespace(
        path=path, description=description, definitions=definitions or {}, **schemas
    )


def tools_in(source, found):
    return [
        described(f"{source}.{one.name}", one.input, one.output, found.definitions, one.description)
        for one in found.operations
    ]


def type_errors(*files):
    checked = subprocess.run(
        [find_deno_bin(), "check", "--quiet", *files],
        capture_output=True,
        text=True,
        env=os.environ | {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1"},
        cwd=files[0].parent,
    )
    return checked.stderr[:3000] if checked.returncode else ""


async def add(assistant, kind, location, **options):
    """As the source `src`, whose writes do not ask."""
    await assistant.store.write(rules.store, "allow", "src.*", None, {})
    return await assistant.container.sources.add(
        assistant.store, kind, "src", str(location), options
    )


async def failure(assistant, call):
    """The code and message that a script catches."""
    caught = await assistant.run(
        f"try {{ await {call} }} catch (e) {{ return [e.code, e.message] }}"
    )
    assert caught, f"{call} did not fail"
    return caught


@dataclass
class Recorder:
    """A server that notes each request as it came, and gives `answers` by path."""

    url: str = ""
    seen: list = field(default_factory=list)
    answers: dict = field(default_factory=dict)

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return
        request = Request(scope, receive)
        target = b"?".join(filter(None, [scope["raw_path"], scope["query_string"]])).decode()
        line, body = f"{request.method} {target}", await request.body()
        self.seen.append(SimpleNamespace(line=line, headers=request.headers, body=body))
        answer = self.answers.get(scope["path"], {})
        if not isinstance(answer, Response):
            answer = Response(json.dumps(answer), media_type="application/json")
        await answer(scope, receive, send)
