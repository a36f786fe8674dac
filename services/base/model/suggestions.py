"""Picks a model for each purpose that nobody has named one for."""

import re
from collections.abc import Sequence

from gofer.services.base.model import servers
from gofer.services.base.model.setup import ModelSetup, Purpose

_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|whisper|tts|transcribe|moderation|guard|dall-e|image|minilm|\bbge\b|ocr", re.I
)
_IN_OLLAMAS_CLOUD = re.compile(r":(.*-)?cloud$")


def needs_list(setup: ModelSetup) -> bool:
    """Whether only the server's own list can say what to use."""
    return not (setup.server.chat_models or _named_chat_model(setup))


def suggested(setup: ModelSetup, listed: Sequence[str]) -> dict[Purpose, str]:
    server = setup.server
    if server.chat_models:
        chat = _first_listed(server.chat_models, listed) or server.chat_models[0]
        background = _first_listed(server.background_models, listed) or server.background_models[0]
    elif named := _named_chat_model(setup):
        chat = background = named
    else:
        chat, background = _from_list(listed)
    found: dict[Purpose, str] = {"interaction": chat, "execution": chat, "background": background}
    if vision := _first_listed(server.vision_models, listed or server.vision_models):
        found["vision"] = vision
    return found


def may_take_default(setup: ModelSetup, listed: Sequence[str]) -> bool:
    """Whether the default server's names are worth a try, though this one lists others.

    A proxy for it takes them, and some local servers answer any name with the model that is loaded.
    """
    names = (name for server in servers.SERVERS.values() for name in server.chat_models)
    is_unfamiliar = len(listed) > 1 and not _first_listed(list(names), listed)
    return setup.server is servers.OTHER and (is_unfamiliar or "openrouter/auto" in listed)


def for_chat(listed: Sequence[str]) -> list[str]:
    return [name for name in listed if not _NOT_FOR_CHAT.search(name)]


def first_for_chat(listed: Sequence[str]) -> str | None:
    """Ollama also lists models that run in its cloud. Mail goes there only if one is named."""
    return next((name for name in for_chat(listed) if not _IN_OLLAMAS_CLOUD.search(name)), None)


def _named_chat_model(setup: ModelSetup) -> str | None:
    return setup.models.get("execution") or setup.models.get("interaction")


def _from_list(listed: Sequence[str]) -> tuple[str, str]:
    """A gateway lists other servers' models, and a local server lists what was downloaded."""
    for server in servers.SERVERS.values():
        if chat := _first_listed(server.chat_models, listed):
            return chat, _first_listed(server.background_models, listed) or chat
    if first := first_for_chat(listed):
        return first, first
    # A server that lists nothing takes any name, or is a proxy for the default one.
    return servers.OPENROUTER.chat_models[0], servers.OPENROUTER.background_models[0]


def _first_listed(names: Sequence[str], listed: Sequence[str]) -> str | None:
    """Some servers list a model only with the date of its release."""
    undated = {re.sub(r"-\d{4}-?\d\d-?\d\d$", "", name) for name in listed}
    return next((name for name in names if name in undated), None)
