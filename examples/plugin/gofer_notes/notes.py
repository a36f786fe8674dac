"""Each way in is given the SDK as one person sees it, so nobody reads another's notes."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body

import gofer

router = APIRouter(prefix="/notes")


@dataclass
class Notes:
    me: gofer.Gofer

    async def read(self) -> list[str]:
        return list(await self.me.kept("notes", []))

    async def add(self, text: str) -> None:
        await self.me.keep("notes", [*await self.read(), text][-50:])


@gofer.tool(effect="write")
async def add(me: gofer.Gofer, text: str) -> None:
    """Put up a sticky note."""
    await Notes(me).add(text)


@gofer.tool(effect="read")
async def read(me: gofer.Gofer) -> list[str]:
    """The person's sticky notes, oldest first."""
    return await Notes(me).read()


@router.get("")
async def read_notes(me: gofer.SignedIn) -> list[str]:
    return await Notes(me).read()


@router.post("", status_code=204)
async def add_note(me: gofer.SignedIn, text: Annotated[str, Body(embed=True)]) -> None:
    await Notes(me).add(text)
