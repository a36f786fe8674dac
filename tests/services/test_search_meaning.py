import asyncio
from datetime import timedelta

import pytest

from gofer.services.base import embeddings
from gofer.services.base.logs import index, log
from gofer.services.base.storage import Tx, tables
from gofer.services.features.memory.search import vectors
from gofer.services.features.memory.search.finder import LogSearch

needs_extra = pytest.mark.skipif(not embeddings.available(), reason="needs the embeddings extra")


class Constant:
    def __init__(self):
        self.texts = asyncio.Queue()

    async def embed(self, texts):
        self.texts.put_nowait(texts)
        return [b"\x01"] * len(texts)


async def test_what_was_said_is_embedded_in_the_background(container):
    for tag in ("wait", "tool_response", "reply"):
        await container.store.write(log.append, None, tag, tag)
    embedder = Constant()
    await LogSearch(embedder).embed_new(container.db)
    assert embedder.texts.get_nowait() == ["reply"]


async def test_what_is_forgotten_keeps_no_vector_even_if_it_was_being_embedded(container):
    def forget(tx, entry):
        tx.delete(tables.log, id=entry.id)
        index.remove(tx, [entry.id])

    class Overtaken(Constant):
        async def embed(self, texts):
            await container.store.write(forget, first)
            return await super().embed(texts)

    first, second = [await container.store.write(log.append, None, "reply", text) for text in "ab"]
    await vectors.catch_up(container.store, Overtaken())
    assert [row.id for row in await container.store.read(Tx.all, tables.vectors)] == [second.id]
    await container.store.write(forget, second)
    assert await container.store.read(Tx.all, tables.vectors) == []


@needs_extra
async def test_a_failed_download_leaves_words_and_one_warning(
    container, tmp_path, monkeypatch, caplog
):
    def offline(*_):
        raise OSError("no network")

    monkeypatch.setattr(embeddings.Embedder, "_file", offline)
    await container.store.write(log.append, None, "reply", "juniper")
    search = LogSearch(embeddings.Embedder(tmp_path))
    for _ in range(2):
        assert len(await search.find(container.store, "juniper")) == 1
    assert caplog.text.count("no network") == 1


@needs_extra
@pytest.mark.slow
async def test_a_paraphrase_with_no_shared_word_is_found(container, pytestconfig):
    embedder = embeddings.Embedder(pytestconfig.cache.mkdir("models"))
    if not await embedder.embed(["", "\ud800", "long " * 9000]):
        pytest.skip("the model cannot be downloaded")
    for text in ("The train leaves at six", "Penicillin gives me a rash", "Buy more rice"):
        entry = await container.store.write(log.append, None, "user_message", text)
    search, question = LogSearch(embedder), "Which antibiotic am I allergic to?"
    for since in (None, entry.created_at - timedelta(1)):
        [hit] = await search.find(container.store, question, since=since, limit=1)
        assert "Penicillin" in hit.entry.text
    assert await search.find(container.store, question, since=entry.created_at + timedelta(1)) == []
