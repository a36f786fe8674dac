"""Writes `types/openapi.d.ts` from the routes. Run `uv run python web/generate_types.py`.

The result is committed, so that building the page does not need to import the server.
"""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from deno import find_deno_bin

from gofer.server.application import build_container
from gofer.server.http.access import API
from gofer.server.http.app import routes_of
from gofer.server.settings import Settings

TARGET = Path(__file__).parent / "types" / "openapi.d.ts"


def built_in_document() -> dict[str, Any]:
    """The OpenAPI document of a Gofer with default settings, and so with no plugins."""
    with TemporaryDirectory() as home:
        settings = Settings.model_construct(home=Path(home))  # This reads no environment variables.
        return routes_of(build_container(settings).features).openapi()


def without_prose(operation: dict[str, Any]) -> dict[str, Any]:
    """Keep only what has a type. The error body is left out too, as it is the same everywhere."""
    kept = {key: operation[key] for key in ("parameters", "requestBody") if key in operation}
    answers = operation["responses"].items()
    return kept | {
        "responses": {
            status: answer | {"description": ""} for status, answer in answers if status[0] == "2"
        }
    }


def without_title(node: dict[str, Any]) -> dict[str, Any]:
    """Drop a schema's title, which would become a comment that only repeats the field's name."""
    return {key: value for key, value in node.items() if key != "title" or isinstance(value, dict)}


def generate(document: dict[str, Any]) -> str:
    document = json.loads(json.dumps(document), object_hook=without_title)
    paths = {
        path.removeprefix(API): {method: without_prose(one) for method, one in methods.items()}
        for path, methods in document["paths"].items()
    }
    rights = ["--allow-env", "--allow-read", "--allow-sys"]
    return subprocess.run(
        [find_deno_bin(), "run", "--quiet", *rights, "types/generate.ts"],
        cwd=Path(__file__).parent,
        input=json.dumps(document | {"paths": paths}),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout


if __name__ == "__main__":
    TARGET.write_text(generate(built_in_document()), encoding="utf-8")
