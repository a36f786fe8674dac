"""Records the view (an MCP App) that comes with a tool's result. `mcp_apps` serves it."""

from typing import Any, Literal

from gofer.services.base.logs import log
from gofer.services.base.storage import Tx, tables
from gofer.services.base.storage.tables import Source
from gofer.services.core.chat import conversation
from gofer.services.core.toolbox import Caller

MEDIA_TYPE = "text/html;profile=mcp-app"
MAX_PER_SCRIPT = 5


def is_visible(binding: dict[str, Any], to: Literal["model", "app"]) -> bool:
    """An MCP server can offer a tool only to the model, or only to its own views."""
    return to in binding.get("ui", {}).get("visibility", ("model", "app"))


def is_wanted(caller: Caller) -> bool:
    """No view is shown for another Gofer's call, nor for each quiet run of a script trigger."""
    is_quiet = not caller.logged and not caller.is_nested
    return not is_quiet and caller.origin != "remote"


def add(
    tx: Tx,
    caller: Caller,
    source: Source,
    binding: dict[str, Any],
    arguments: dict[str, Any],
    result: dict[str, Any],
) -> None:
    """Shows a view in the chat, once for each call. `result` is in MCP's own form."""
    key, script_id = f"view:{caller.call_id}", caller.call_id.rpartition(":")[0]
    if log.find_by_key(tx, key) or tx.count(tables.views, script_id=script_id) >= MAX_PER_SCRIPT:
        return
    text = f"{source.name}: {binding['name']}"
    about = {"source": source.name, "source_id": source.id, "uri": binding["ui"]["resourceUri"]}
    entry = conversation.show(tx, "view", text, key=key, **about)
    tx.insert(tables.views, id=entry.id, script_id=script_id, arguments=arguments, result=result)
