"""A card as pages and programs get it: the exact arguments, and all of them again for the eye."""

import json
from typing import Any

from gofer.services.base.storage import Row
from gofer.services.base.text import fields, visible

_INTERNAL = ("draft", "thread", "marker", "revised", "target", "labels", "worded", "originals")


def card_view(card: Row) -> dict[str, Any]:
    own = ("id", "tool", "arguments", "digest", "status", "comment")
    view = {name: getattr(card, name) for name in own}
    view |= {name: value for name, value in card.details.items() if name not in _INTERNAL}
    view["expires_at"] = card.expires_at and card.expires_at.isoformat()
    if card.status == "declined" and card.details.get("doubted"):
        # Choosing not to try again does not settle whether the mail left.
        view |= {"status": "unknown", "left": True}
    if card.tool == "mail.send":
        return view | {"text": None, "shown": _marked(card.arguments)}
    # As text too, since a browser would round large integers.
    exact = json.dumps(card.arguments, ensure_ascii=False, indent=2)
    view["text"] = visible.marked(exact)
    if "fact" in view:
        return view | {"fact": visible.marked(view["fact"]), "title": visible.marked(view["title"])}
    view.setdefault("action", fields.in_words(card.tool.partition(".")[2] or card.tool))
    values = card.details.get("worded", card.arguments)
    return view | {"fields": fields.listed(values, card.details.get("labels", {}))}


def _marked(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _marked(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_marked, value))
    return visible.marked(value) if isinstance(value, str) else value
