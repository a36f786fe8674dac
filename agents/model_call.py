"""Makes every model call: it checks the spending caps, and shrinks a prompt that is too long."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from gofer.agents import held_work, vision
from gofer.agents.engine.steps import step
from gofer.agents.runtime import Runtime
from gofer.services.base.errors import GoferError
from gofer.services.base.logs import log
from gofer.services.base.model import caps
from gofer.services.base.model.reply import Message
from gofer.services.base.model.setup import Purpose
from gofer.services.base.storage import Store, Tx
from gofer.services.features.files.vision import is_blind

SHRINKS = 4
_PAST = re.compile(r"(?s)(<(history|recalled|entries)>\n)(.*?)(\n</\2>)")


async def ask(
    runtime: Runtime,
    store: Store,
    purpose: Purpose,
    request: dict[str, Any],
    cause: dict[str, Any],
    *,
    background: bool,
    attached: Sequence[str] = (),
    on_text: Callable[[str], None] = lambda text: None,
) -> Message:
    if reached := await store.read(caps.reached, background):
        if "chore" in cause:  # A run or a turn reports the cap in its own way.
            await store.write(held_work.tell_once, reached)
        else:
            await store.write(Tx.emit, "changed", what="spending")
        raise GoferError("over_budget", reached.message("I can’t use the model"))
    pictures = await vision.parts(store, attached)

    def send(sent: dict[str, Any]) -> Awaitable[Message]:
        return runtime.model.ask(store, purpose, sent, cause, on_text)

    async def call() -> Message:
        if not pictures:
            return await send(request)
        try:
            return await send(vision.added(request, pictures))
        except GoferError as error:
            if not is_blind(error):
                raise
        return await send(vision.added(request, vision.UNSEEN))

    for _ in range(SHRINKS):
        try:
            return await call()
        except GoferError as error:
            if error.code != "context_too_long" or not _shrink(request["messages"]):
                raise
    return await call()


async def chore(runtime: Runtime, store: Store, name: str, system: str, question: str) -> str:
    """Asks the background model, which has no tools, as one recorded step."""
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    request, cause = {"messages": messages}, {"chore": name}
    reply = await step(
        "model", lambda: ask(runtime, store, "background", request, cause, background=True)
    )
    return str(reply["content"])


def _shrink(messages: list[Message]) -> bool:
    """Drops older history and cuts long results, but not the request. False if none changed."""

    def newer_part(section: re.Match[str]) -> str:
        elements = re.split(r"\n(?=<)", section[3])
        kept = elements[len(elements) - len(elements) // 3 :]
        return section[1] + "\n".join(kept) + section[4] if kept else ""

    changed = False
    for message in messages[1:]:
        text = message["content"]
        if message["role"] == "tool" and len(text) > 1000:
            message["content"] = log.cut(text, len(text) // 2)
        elif message["role"] == "user":
            message["content"] = _PAST.sub(newer_part, text).strip() or "(left out)"
        changed |= message["content"] != text
    return changed
