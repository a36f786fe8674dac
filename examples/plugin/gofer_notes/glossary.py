"""A kind of source: a text file, or an address, with a `word: meaning` on each line."""

from typing import Any

import gofer

WORD = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}


class Glossary:
    async def load(self, link: gofer.Link) -> gofer.Description:
        lines = (await link.read()).body.decode(errors="replace").splitlines()
        meanings = dict(line.split(": ", 1) for line in lines if ": " in line)
        define = gofer.Operation("define", "Say what a word means.", "read", WORD, {}, meanings)
        return gofer.Description(
            [define], base_url=link.source.location if link.is_remote else None
        )

    async def call(
        self, link: gofer.Link, binding: dict[str, Any], arguments: dict[str, Any]
    ) -> Any:
        if arguments["word"] not in binding:
            raise gofer.GoferError("not_found", "The glossary does not have that word.")
        return binding[arguments["word"]]
