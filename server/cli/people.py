"""Inviting people from the machine itself."""

from typing import TYPE_CHECKING, Annotated

import typer

from gofer.server.cli.common import Json, print_json, with_container

if TYPE_CHECKING:
    from gofer.server.container import Container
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

    async def work(container: "Container") -> str:
        made = await container.store.write(
            invitations.invite, name, "admin" if admin else "member", email * bool(container.openid)
        )
        return container.invitation(made["token"], container.last_address())

    print(with_container(work))


@commands.command()
def link(id: str) -> None:
    """Print a new link for someone who is locked out. They are told, and it is audited."""
    from gofer.services.features.devices import invitations

    async def work(container: "Container") -> str:
        token = await container.store.write(invitations.new_link, id)
        return container.invitation(token, container.last_address())

    print(with_container(work))


@commands.command("list")
def list_(as_json: Json = False) -> None:
    """List the people."""
    from gofer.services.base.people import directory

    def read(tx: "Tx") -> list[directory.PersonView]:
        return [directory.view(tx, row) for row in directory.everyone(tx)]

    people = with_container(lambda container: container.store.read(read))
    if as_json:
        print_json(people)
    for one in [] if as_json else people:
        print("\t".join(one[name] for name in ("id", "name", "role", "status")))
