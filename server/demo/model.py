"""Serves the demo's script as an OpenAI-compatible model, word by word."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.routing import Route

from gofer.server.demo import script

THINKING_SECONDS = 0.4
WORD_SECONDS = 0.015


async def complete(request: Request) -> StreamingResponse:
    text, calls = script.answer(await request.json())
    return StreamingResponse(_stream(text, calls), media_type="text/event-stream")


async def _stream(text: str, calls: list[script.Call]) -> AsyncIterator[str]:
    await asyncio.sleep(THINKING_SECONDS)
    for word in re.findall(r"\s*\S+", text):
        yield _chunk({"content": word})
        await asyncio.sleep(WORD_SECONDS)
    for index, (name, arguments) in enumerate(calls):
        function = {"name": name, "arguments": json.dumps(arguments)}
        yield _chunk({"tool_calls": [{"index": index, "function": function}]})
    yield _chunk({}, "tool_calls" if calls else "stop")


def _chunk(delta: dict[str, Any], finish: str | None = None) -> str:
    return f"data: {json.dumps({'choices': [{'delta': delta, 'finish_reason': finish}]})}\n\n"


app = Starlette(routes=[Route("/chat/completions", complete, methods=["POST"])])
