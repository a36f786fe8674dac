"""Serves another Gofer that has mounted this one: lists shared sources, and makes its calls."""

import asyncio
import json
import time

from gofer.services.base.errors import GoferError
from gofer.services.base.people import scopes
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.base.storage.tables import Source
from gofer.services.base.text.jsontext import digest
from gofer.services.core.scripts import scripts, single_call
from gofer.services.core.scripts.scripts import Scripts
from gofer.services.core.toolbox import Caller, approvals, policies
from gofer.services.core.toolbox.catalog import Catalog
from gofer.services.extensions.remote.wire import (
    CallProgress,
    ListedSource,
    Listing,
    Offer,
    OfferedTool,
    RemoteCall,
)
from gofer.services.extensions.sources import records
from gofer.services.features.forget.erasure import GONE

PATIENCE = 20  # A request is held open for this many seconds while its call runs.


def listing(tx: Tx) -> Listing:
    blocks = [(rule.tool, rule.effect) for rule in policies.blocking(tx)]
    found = [
        ListedSource(
            name=row.name, scope=scopes.label(row.owner), version=digest([row.revision, blocks])
        )
        for row in records.added(tx)
        if scopes.is_shared(row.owner) and row.status == "ready"
    ]
    return Listing(sources=found)


def offer(tx: Tx, catalog: Catalog, name: str) -> Offer:
    source, tools = _shared(tx, name), catalog.offered(tx, name)
    offered = {
        tool.path.partition(".")[2]: OfferedTool(
            description=tool.description,
            effect=tool.effect,
            input=tool.input_schema,
            output=tool.output_schema,
        )
        for tool in tools
    }
    definitions = dict(tools[0].definitions) if tools else {}
    return Offer(title=source.about.get("title", ""), tools=offered, definitions=definitions)


async def call(
    store: Store, runner: Scripts, call_id: str, asked: RemoteCall, token_id: str | None
) -> CallProgress:
    """Makes a call in the background, once for each id, and waits a while for it to end."""

    def begin(tx: Tx) -> None:
        script_id = _script_id(tx, call_id)
        if known := tx.first(tables.scripts, id=script_id):
            if known.code == GONE or json.loads(known.code) != [asked.path, asked.arguments]:
                plain = "That was already used for another call."
                raise GoferError("conflict", "That id was used for another call.", plain=plain)
            return
        _check(tx, runner.toolbox.catalog, asked)
        caller = Caller(store, script_id, "remote", token_id=token_id)
        runner.begin(
            tx, caller, single_call.code(asked.path, asked.arguments), single_call.LANGUAGE
        )
        scripts.run_in_background(tx, f"remote.{call_id}", script_id)

    await store.write(begin)
    began = time.monotonic()
    while (now := await store.read(progress, call_id)).status == "running":
        if (waited := time.monotonic() - began) > PATIENCE:
            break
        await asyncio.sleep(0.01 + waited / 20)
    return now


def progress(tx: Tx, call_id: str) -> CallProgress:
    if not tx.first(tables.scripts, id=_script_id(tx, call_id)):
        return CallProgress(status="unknown")
    return CallProgress.model_validate(single_call.progress(tx, _script_id(tx, call_id)))


def withdraw(tx: Tx, call_id: str) -> CallProgress:
    for card in tx.all(tables.approvals, script_id=_script_id(tx, call_id), status="waiting"):
        approvals.change(tx, card.id, status="withdrawn", expires_at=None)
    return progress(tx, call_id)


def _check(tx: Tx, catalog: Catalog, asked: RemoteCall) -> None:
    _shared(tx, asked.path.partition(".")[0])
    try:
        tool = catalog.find(tx, asked.path)
    except GoferError as error:
        if error.code != "unknown_tool":
            raise
        # The error's suggestion is left out, since it may name a personal tool.
        raise GoferError(error.code, f"There is no tool {asked.path}.", plain=error.plain) from None
    tool.validate(asked.arguments)
    if (verdict := policies.judge(tx, tool, asked.arguments)).action == "block":
        raise GoferError("blocked", f"{tool.path} was not called. {verdict.reason}")


def _shared(tx: Tx, name: str) -> Source:
    found = records.named(tx, name)
    if not found or not scopes.is_shared(found[1].owner):
        raise GoferError("not_found", f"No source named {name[:60]} is shared with you.")
    return found[1]


def _script_id(tx: Tx, call_id: str) -> str:
    """Stored scripts have ids of this form, so changing it would let a call be made twice."""
    return f"plan:{tx.owner}:remote.{call_id}"
