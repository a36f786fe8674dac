"""`gofer sources sign-in`. A secret is never an argument, which other programs could read."""

import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from gofer.server.cli.common import with_container
from gofer.services.base.errors import GoferError

if TYPE_CHECKING:
    from gofer.server.container import Container

Kind = Literal["key", "bearer", "basic", "oauth", "client"]
Place = Literal["header", "query", "cookie", "env"]
PROMPTS = {"key": "API key", "bearer": "Token", "basic": "Password"}


def sign_in(
    name: Annotated[str, typer.Argument(help="The source.")],
    method: Annotated[Kind | None, typer.Option(help="By default, what it offers.")] = None,
    place: Annotated[Place | None, typer.Option(help="Where a key goes.")] = None,
    key_name: Annotated[str, typer.Option(help="Its header, parameter, cookie or variable.")] = "",
    user: Annotated[str, typer.Option(help="The user name, for basic.")] = "",
    client_id: Annotated[str, typer.Option(help="Of your OAuth app.")] = "",
    authorization_url: Annotated[str, typer.Option(help="For OAuth.")] = "",
    token_url: Annotated[str, typer.Option(help="For OAuth.")] = "",
    scope: Annotated[list[str] | None, typer.Option(help="For OAuth; may be repeated.")] = None,
    provider: Annotated[str, typer.Option(help="database, keychain or 1password.")] = "database",
    port: Annotated[int | None, typer.Option(help="Of `gofer serve`, for OAuth.")] = None,
) -> None:
    """Sign in to a source. The secret is asked for, or read from standard input."""
    from pydantic import TypeAdapter, ValidationError

    from gofer.server import settings
    from gofer.services.extensions.sources.signin import credentials
    from gofer.services.extensions.sources.signin.flows import CALLBACK
    from gofer.services.extensions.sources.signin.methods import Method

    source = with_container(lambda container: container.sources.link(container.store, name)).source
    implied = "key" if place or key_name else "basic" if user else None
    kind = method or implied or credentials.usual_method(source)
    given: dict[str, Any] = dict(type=kind, place=place, name=key_name, user=user, scopes=scope)
    given |= dict(client_id=client_id, authorization_url=authorization_url, token_url=token_url)
    given = {key: value for key, value in given.items() if value} | {"provider": provider}
    if kind in PROMPTS or client_id:
        prompt = PROMPTS.get(kind, "Client secret, if it has one")
        given["secret"] = _secret(f"{prompt} for {credentials.destination(source)}")
    try:
        entered: Method = TypeAdapter(Method).validate_python(given)
    except ValidationError as error:
        wrong = error.errors()[0]["loc"][-1]
        raise GoferError("bad_sign_in", f"The {kind} method cannot take this {wrong}.") from None

    async def enter(container: "Container") -> str:
        address = container.settings.public_url or f"http://127.0.0.1:{port or settings.port()}"
        link = await container.sources.link(container.store, name)
        if url := await container.sign_ins.enter(link, entered, address + CALLBACK):
            return f"With Gofer running at {address}, open this in a browser:\n{url}"
        await container.sources.refresh(container.store, name)
        return f"The sign-in for {name} is kept."

    print(with_container(enter))


def _secret(prompt: str) -> str:
    if sys.stdin.isatty():
        return str(typer.prompt(prompt, "", hide_input=True, show_default=False, err=True))
    return sys.stdin.read()
