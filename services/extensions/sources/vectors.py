"""Embeds tools for search by meaning. A source's vectors are stored together, in tool order."""

import base64
from collections.abc import Sequence

from gofer.services.base import embeddings
from gofer.services.base.embeddings import Embedder
from gofer.services.base.storage import Store, Tx
from gofer.services.base.storage.tables import Source, source_tools, sources
from gofer.services.core.toolbox.ranking import spaced
from gofer.services.extensions.sources import records

NAME_SHARE = 0.6
BATCH = 32  # Small batches let a search use the embedder before a whole source is done.


async def of_tools(embedder: Embedder, tools: Sequence[tuple[str, str]]) -> bytes | None:
    """Returns one vector for each pair of a name and a description.

    The two are embedded apart and then blended, since a short name would otherwise count for too
    little.
    """
    made: list[bytes] = []
    for start in range(0, len(tools), BATCH):
        batch = [(spaced(name), text) for name, text in tools[start : start + BATCH]]
        whole = await embedder.embed([text or name for name, text in batch])
        names = await embedder.embed([name for name, _ in batch])
        if whole is None or names is None:
            return None
        made += [embeddings.blend(a, b, NAME_SHARE) for a, b in zip(whole, names, strict=True)]
    return b"".join(made)


async def of_source(store: Store, embedder: Embedder, source: Source) -> bytes | None:
    if kept := await store.read(records.part, source.id, "vectors"):
        return base64.b64decode(kept)
    c = source_tools.c
    rows = await store.all(
        source_tools, source_id=source.id, columns=[c.name, c.description], order=c.number
    )
    made = await of_tools(embedder, [(row.name, row.description) for row in rows])

    def keep(tx: Tx) -> None:
        if made and tx.first(sources, id=source.id, revision=source.revision):
            records.keep_part(tx, source.id, "vectors", base64.b64encode(made).decode())

    await store.write(keep)
    return made
