"""Offers any Composio toolkit as a source. Its location is the toolkit's slug."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic.alias_generators import to_camel

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Tx
from gofer.services.base.storage.tables import Connection, Source
from gofer.services.extensions.sources import mail_senders, names
from gofer.services.extensions.sources.kind import Description, Operation
from gofer.services.extensions.sources.link import Link
from gofer.services.features.accounts import connections
from gofer.services.features.accounts.connections import TOOLKIT, Connector
from gofer.services.features.accounts.errors import ComposioError

ANY_TOOLKIT = "composio"  # This toolkit is refused, since its tools can run those of any other.
_CODES = {"mail_unavailable": "unreachable", "mail_refused": "refused"}


@dataclass
class ToolkitKind:
    connector: Connector

    async def load(self, link: Link) -> Description:
        slug = link.source.location.lower()
        is_reserved = slug == ANY_TOOLKIT or slug in self.connector.reserved_toolkits()
        if is_reserved or not re.fullmatch(r"[a-z0-9_]+", slug):
            fix = "Give a slug such as slack or notion. Gmail is connected as a mailbox."
            raise GoferError(
                "bad_description", f"The toolkit {slug[:60]} cannot be added.", fix=fix
            )
        composio = await self.connector.composio(link.caller.store)
        try:
            listed = await composio.listed("tools", toolkit_slug=slug, limit=1000)
        except ComposioError as error:
            raise _reworded(error, link) from None
        tools = [t for t in listed if t["toolkit"]["slug"] == slug and not t.get("is_deprecated")]
        if not tools:
            raise GoferError("not_found", f"Composio has no toolkit {slug} with any tools.")
        description = Description([], title=tools[0]["toolkit"]["name"])
        for tool in tools:
            if mail_senders.sends_mail(tool["slug"], tool["description"], description.title):
                description.warnings.append(f"{tool['slug']} is left out: mail is draft-first.")
            else:
                description.operations.append(_operation(slug, tool))
        return description

    async def call(self, link: Link, binding: dict[str, Any], arguments: dict[str, Any]) -> Any:
        store = link.caller.store
        account = await store.read(account_of, link.source)
        if not account and not binding["open"]:
            raise link.sign_in_needed()
        composio = await self.connector.composio(store)
        request = {"user_id": await store.write(connections.composio_user), "arguments": arguments}
        # The call is pinned to the version whose types the script was written for.
        request["version"] = binding["version"]
        try:
            answer = await composio.run(
                account.remote_id if account else None, binding["slug"], request
            )
        except ComposioError as error:
            if account and error.code == "connection_expired":
                await store.write(connections.set_status, account.id, "expired")
            raise _reworded(error, link) from None
        if not answer.get("successful"):
            raise GoferError("tool_failed", str(answer.get("error"))[:2000])
        return answer.get("data")


def account_of(tx: Tx, source: Source) -> Connection | None:
    rows = connections.listed(tx, TOOLKIT + source.location.lower())
    return next((row for row in rows if row.status == "active"), None)


def _operation(toolkit: str, tool: dict[str, Any]) -> Operation:
    name = tool["slug"].lower().removeprefix(f"{toolkit}_")
    effect = names.effect_of_read(name) if "readOnlyHint" in tool.get("tags", []) else "send"
    answer = tool.get("output_parameters") or {}
    data = {**answer.get("properties", {}).get("data", {}), "$defs": answer.get("$defs", {})}
    return Operation(
        names.identifier(to_camel(name)),
        tool["description"],
        effect,
        {"type": "object", "properties": {}, **tool["input_parameters"]},
        data,
        {"slug": tool["slug"], "version": tool["version"], "open": tool.get("no_auth", False)},
    )


def _reworded(error: ComposioError, link: Link) -> GoferError:
    """Rewords an error from the Composio client, whose own messages are about Google."""
    if error.code == "connection_expired":
        return link.sign_in_needed()
    if error.code in ("bad_composio_key", "composio_permission"):
        return error
    code = "no_answer" if error.unknown else _CODES.get(error.code, error.code)
    return GoferError(code, f"Composio did not complete the request: {error.detail[:500]}.")
