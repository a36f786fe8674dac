"""Writes all that Gofer holds about a person, except their secrets, to a zip of open formats."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from gofer.services.base.logs import log
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.base.storage.records import Table
from gofer.services.features.calendar import ics_export
from gofer.services.features.files import blobs

INTERNAL = (
    *(tables.secrets, tables.tokens, tables.connection_attempts, tables.leases),
    *(tables.events, tables.inbox, tables.vectors, tables.source_terms, tables.source_parts),
    *(tables.intents, tables.restarts, tables.file_versions, tables.remote_waits),
    *(tables.blobs, tables.skills),  # These are written as files instead.
)


async def write(store: Store, file: IO[bytes]) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        await store.read(_write, archive)
        archive.writestr("triggers.ics", await ics_export.export(store))


def _write(tx: Tx, archive: ZipFile) -> None:
    def add(name: str, lines: Iterable[str]) -> None:
        with archive.open(name, "w", force_zip64=True) as member:
            for line in lines:
                member.write(f"{line}\n".encode())

    add("conversation.xml", log.document(tx, None))
    for agent in tx.each(tables.agents):
        add(
            f"agents/{agent.id}-{re.sub(r'[^0-9A-Za-z]+', '-', agent.name)}.xml",
            log.document(tx, agent),
        )
    for row in tx.all(tables.files):
        archive.writestr(f"workspaces/{row.workspace}/{row.path}", blobs.read(tx, row.hash))
    for file in tx.all(tables.attachments):
        archive.writestr(f"attachments/{file.id}/{file.name}", blobs.read(tx, file.hash))
    for skill in tx.each(tables.skills):
        archive.writestr(f"skills/{skill.id}.wasm", skill.module)
        add(f"skills/{skill.id}.json", [json.dumps(skill.manifest, ensure_ascii=False)])
    for table in tables.metadata.sorted_tables:
        if isinstance(table, Table) and table not in INTERNAL:
            rows = (vars(row) for row in tx.each(table))
            lines = (
                json.dumps(row, ensure_ascii=False, default=datetime.isoformat) for row in rows
            )
            add(f"tables/{table.name}.jsonl", lines)
