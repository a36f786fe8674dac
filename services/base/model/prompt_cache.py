"""Marks prompts for Anthropic's models, which cache only when asked. Others need no marks."""

import re
from typing import Any

MARK = {"cache_control": {"type": "ephemeral"}}


def marked(request: dict[str, Any], *, by_block: bool) -> dict[str, Any]:
    """Returns the request with cache marks.

    The mark on the whole request serves the next call of a loop. With `by_block`, which OpenRouter
    accepts, blocks are marked too. Those serve the next turn, which has the same system text and a
    history that has only grown.
    """
    if "anthropic/" not in request["model"] or not request.get("tools"):
        return request
    if not by_block:
        return request | MARK
    system, *rest = request["messages"]
    messages = [{**system, "content": [_block(system["content"]) | MARK]}, *rest]
    if isinstance(rest[0]["content"], str) and rest[0]["content"].endswith("</history>"):
        # A cache hit must end where a block ends, so each entry is a block.
        blocks = list(map(_block, re.split(r"(?=\n<)", rest[0]["content"])))
        blocks[-2] |= MARK
        messages[1] = {**rest[0], "content": blocks}
    return request | MARK | {"messages": messages}


def _block(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}
