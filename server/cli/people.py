"""Inviting people from the machine itself."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from gofer.server.cli.common import Json, print_json, with_parts

if TYPE_CHECKING:
    from gofer.server.container import Parts
    from gofer.services.base.storage import Tx

commands = typer.Typer(help="Share this Gofer with others.", no_args_is_help=True)


@commands.command()
def invite(
    name: str,
    admin: Annotated[bool, typer.Option("--admin")] = False,
    email: Annotated[str, typer.Option(help="Lets them in through OpenID Connect.")] = "",
) -> None:
    """Print a link that lets someone in, once."""
    from gofer.services.features.devices import invitations

    async def work(parts: "Parts") -> str:
        made = await parts.store.write(
            invitations.invite, name, "admin" if admin else "member", email * bool(parts.openid)
        )
        return parts.invitation(made["token"], parts.last_address())

    print(with_parts(work))


@commands.command()
def link(id: str) -> None:
    """Print a new link for someone who is locked out. They are told, and it is audited."""
    from gofer.services.features.devices import invitations

    async def work(parts: "Parts") -> str:
        token = await parts.store.write(invitations.new_link, id)
        return parts.invitation(token, parts.last_address())

    print(with_parts(work))


@commands.command("list")
def list_(as_json: Json = False) -> None:
    """List the people."""
    from gofer.services.base.people import directory

    def read(tx: "Tx") -> list[dict[str, Any]]:
        return [directory.view(tx, row) for row in directory.everyone(tx)]

    people = with_parts(lambda parts: parts.store.read(read))
    if as_json:
        print_json(people)
    for one in [] if as_json else people:
        print("\t".join(one[name] for name in ("id", "name", "role", "status")))
