"""The journal keeps a large value only while a replay may need it, and then an excerpt."""

from typing import Any

from gofer.services.base.text import jsontext

LARGE = 8000  # A value is large from this many characters of JSON.
EXCERPT = 3000
MORE = "…"


def is_large(value: Any, limit: int = LARGE) -> bool:
    return len(jsontext.dumps(value)) > limit


def shortened(value: Any) -> Any:
    """A small value as it is, or the start of a large one, in the same shape."""
    return _start(value, EXCERPT) if is_large(value) else value


def _start(value: Any, room: int) -> Any:
    if isinstance(value, str) and len(value) > room:
        return f"{value[: max(room, 0)]}{MORE} [{len(value):,} characters]"
    if not isinstance(value, dict | list):
        return value
    kept: dict[Any, Any] = {}
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if room <= 0:
            kept[MORE] = f"{MORE} [{len(value) - len(kept):,} more]"
            break
        # A field gets half of what is left, so that those after a long one are still seen.
        share = room // 2 if isinstance(value, dict) else room
        kept[name := _start(key, 200)] = _start(item, share)
        room -= len(jsontext.dumps([name, kept[name]]))
    return kept if isinstance(value, dict) else list(kept.values())
