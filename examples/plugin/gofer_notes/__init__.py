"""Sticky notes, as tools, routes, a page and SDK methods. Also a source kind and a secret store."""

from pathlib import Path

import gofer
from gofer_notes import notes
from gofer_notes.glossary import Glossary
from gofer_notes.memory import InMemory

plugin = gofer.Plugin(
    tools=gofer.tools("notes", notes.add, notes.read),
    routers=[notes.router],
    page=gofer.Page("Notes", Path(__file__).with_name("page.js")),
    methods=notes.Notes,
    kinds={"glossary": Glossary},
    secret_providers={"memory": InMemory()},
)
