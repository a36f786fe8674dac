"""Tries a model set-up with the real requests, before it is saved and for `gofer doctor`."""

import asyncio
import io
import json
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from gofer.services.base.errors import GoferError
from gofer.services.base.model import suggestions
from gofer.services.base.model.client import ModelClient
from gofer.services.base.model.errors import ModelError
from gofer.services.base.model.reply import Message
from gofer.services.base.model.requests import picture_part
from gofer.services.base.model.setup import ModelSetup, Purpose
from gofer.services.base.storage import Store

CAUSE = {"chore": "check"}
# After these, no other model would help.
OF_THE_SERVER = ("bad_model_key", "no_credit", "model_unavailable", "no_model")
ATTEMPTS = 2  # A small model may ignore its tool once.
TOOL = {
    "type": "function",
    "function": {
        "name": "report",
        "description": "Report that you are ready.",
        "parameters": {
            "type": "object",
            "properties": {"word": {"type": "string", "description": "The word “ready”."}},
            "required": ["word"],
        },
    },
}
# About 25 tokens. It pads a request to the size of an agent's, some 8,000 tokens.
FILLER = "This line is here only to make the request as long as a real one, and you can skip it.\n"
SYSTEM_LINES, HISTORY_LINES = 70, 280


async def check_key(client: ModelClient, store: Store, setup: ModelSetup) -> None:
    """Raises unless the server takes the key. It spends nothing where the server has a way."""
    if setup.server.key_path:
        await (await client.transport()).check_key_limit(setup, setup.server.key_path)
        return
    with suppress(ModelError):  # A key may be allowed to chat and not to list.
        if await client.listed(setup):
            return
    model = client.with_models(setup).models["interaction"]
    request = {"messages": [{"role": "user", "content": "Say OK."}]}
    await client.call(store, setup, "interaction", model, request, CAUSE)


async def needs_key(client: ModelClient, setup: ModelSetup) -> bool:
    if setup.key or setup.server.is_hosted:
        return not setup.key
    try:
        await asyncio.wait_for(client.listed(setup), 5)
    except (ModelError, TimeoutError) as error:
        return isinstance(error, ModelError) and error.code == "bad_model_key"
    return False


async def with_full_address(client: ModelClient, setup: ModelSetup) -> ModelSetup:
    """Local servers print their address without the /v1 under which most of them answer."""
    if not urlsplit(setup.base_url).path:
        for one in (setup, replace(setup, base_url=f"{setup.base_url}/v1")):
            with suppress(ModelError):
                if await client.listed(one):
                    return one
    return setup


async def better_than_default(client: ModelClient, setup: ModelSetup) -> dict[Purpose, str]:
    """The models for which the server's list has a better answer than the default."""
    listed = []
    with suppress(ModelError):  # The check of the models then says what is wrong.
        listed = await client.listed(setup)
    usual = suggestions.suggested(setup, [])
    found = suggestions.suggested(setup, listed)
    return {purpose: name for purpose, name in found.items() if name != usual.get(purpose)}


async def check_models(
    client: ModelClient, store: Store, setup: ModelSetup
) -> dict[Purpose, GoferError | None]:
    """What is wrong with the model of each purpose. One that serves several is tried once."""
    tries: dict[tuple[str, bool], asyncio.Task[GoferError | None]] = {}
    # A server on the person's own machine may hold one model at a time.
    turns = asyncio.Semaphore(len(setup.models) if setup.server.is_hosted else 1)

    async def attempt(purpose: Purpose) -> GoferError | None:
        async with turns:
            try:
                await _check_model(client, store, setup, purpose)
            except GoferError as error:
                return await _with_other_names(client, setup, error)
        return None

    # Background work is last, so that a model which it shares is held to the agents' needs.
    purposes = sorted(setup.models, key=lambda purpose: purpose == "background")
    keys = {purpose: (setup.models[purpose], purpose == "vision") for purpose in purposes}
    async with asyncio.TaskGroup() as group:
        for purpose, key in keys.items():
            tries[key] = tries.get(key) or group.create_task(attempt(purpose))
    return {purpose: tries[key].result() for purpose, key in keys.items()}


async def _check_model(
    client: ModelClient, store: Store, setup: ModelSetup, purpose: Purpose
) -> None:
    """Has the model call a tool and take its result, as an agent does."""
    model = setup.models[purpose]

    async def ask(messages: list[Message], **more: Any) -> Message:
        request = {"messages": messages, "tools": [TOOL], **more}
        try:
            return await client.call(store, setup, purpose, model, request, CAUSE)
        except ModelError as error:
            if not error.is_transient or error.wait:
                raise
        return await client.call(store, setup, purpose, model, request, CAUSE)

    messages = _opening(is_padded=not setup.server.is_hosted, has_picture=purpose == "vision")
    for _ in range(ATTEMPTS):
        try:
            reply = await ask(messages)
        except ModelError as error:
            if purpose != "background" or "tool" not in error.refusal.lower():
                raise
            reply = await client.call(store, setup, purpose, model, {"messages": messages}, CAUSE)
        if calls := [call for call in reply.get("tool_calls", []) if _is_report(call)]:
            result = {"role": "tool", "tool_call_id": calls[0]["id"], "content": "Now say OK."}
            await ask([*messages, {**reply, "tool_calls": calls[:1]}, result], tool_choice="none")
            return
        if purpose == "background" and reply["content"]:  # It is given no tools in its work.
            return
    problem = "It answers, but it did not call the tool that it was given."
    raise ModelError("no_tool_call", problem, fix="Choose a model that can call tools.")


def _opening(*, is_padded: bool, has_picture: bool) -> list[Message]:
    system = FILLER * SYSTEM_LINES * is_padded + "You are being tested. Do as you are asked."
    messages: list[Message] = [{"role": "system", "content": system}]
    if is_padded:
        messages += [
            {"role": "user", "content": FILLER * HISTORY_LINES},
            {"role": "assistant", "content": "I have skipped those lines."},
        ]
    text = "Call the tool `report` with the word “ready”."
    content = [{"type": "text", "text": text}, _picture()] if has_picture else text
    return [*messages, {"role": "user", "content": content}]


def _picture() -> dict[str, Any]:
    from PIL import Image

    Image.new("RGB", (64, 64), "green").save(data := io.BytesIO(), "JPEG")
    return picture_part(data.getvalue())


def _is_report(call: Message) -> bool:
    with suppress(ValueError, RecursionError):
        arguments = json.loads(call["function"]["arguments"])
        return call["function"]["name"] == "report" and isinstance(arguments, dict)
    return False


async def _with_other_names(
    client: ModelClient, setup: ModelSetup, error: GoferError
) -> GoferError:
    """Adds to the refusal of an unknown model some that the server does have."""
    if not isinstance(error, ModelError) or not error.is_about_the_name:
        return error
    with suppress(ModelError):
        if names := suggestions.for_chat(await client.listed(setup)):
            fix = f"Choose one of its own in Settings, such as {', '.join(names[:3])}."
            return ModelError("unknown_model", "The server has no model of that name.", fix=fix)
    return error
