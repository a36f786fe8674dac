"""What a plugin's routes depend on."""

from typing import Annotated

from fastapi import Depends

from gofer.server.http.routes import App, Mine
from gofer.server.sdk.client import Gofer
from gofer.services.base.people import directory


async def _signed_in(app: App, store: Mine) -> Gofer:
    return Gofer.over(app, store.owner)


async def _admin(app: App, store: Mine) -> Gofer:
    await store.read(directory.require_admin)
    return Gofer.over(app, store.owner)


SignedIn = Annotated[Gofer, Depends(_signed_in)]
SignedIn.__doc__ = "As the type of a route's parameter, it gives the signed-in person's `Gofer`."
Admin = Annotated[Gofer, Depends(_admin)]
Admin.__doc__ = "Like `SignedIn`, but anyone who is not an admin is refused."
