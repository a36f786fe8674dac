"""Anthropic's models cache a prompt only when asked. Others do it by themselves."""

import re
from typing import Any

MARK = {"cache_control": {"type": "ephemeral"}}


def marked(request: dict[str, Any], *, by_block: bool) -> dict[str, Any]:
    """The mark on the request serves the next call of a loop. Those on blocks, which OpenRouter
    takes, serve the next turn: it has the same system text, and a history that has only grown.
    """
    if "anthropic/" not in request["model"] or not request.get("tools"):
        return request
    if not by_block:
        return request | MARK
    system, *rest = request["messages"]
    messages = [{**system, "content": [_block(system["content"]) | MARK]}, *rest]
    if isinstance(rest[0]["content"], str) and rest[0]["content"].endswith("</history>"):
        # A hit must end on a block's edge, so each entry is a block.
        blocks = list(map(_block, re.split(r"(?=\n<)", rest[0]["content"])))
        blocks[-2] |= MARK
        messages[1] = {**rest[0], "content": blocks}
    return request | MARK | {"messages": messages}


def _block(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}
