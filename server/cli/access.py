"""Policies and tokens: what may be done, and by which program."""

import re
import sys
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from gofer.server.cli.common import Json, json_option, print_json, with_container
from gofer.services.base.errors import GoferError

if TYPE_CHECKING:
    from gofer.services.base.storage import Tx
    from gofer.services.core.toolbox.catalog import Catalog

policies = typer.Typer(help="Allow tools, ask first, or block them.", no_args_is_help=True)
tokens = typer.Typer(help="Tokens for MCP clients and other programs.", no_args_is_help=True)


@policies.command("add")
def add_policy(
    action: Literal["allow", "ask", "block"],
    tool: Annotated[str, typer.Argument(help="A path, or a pattern such as 'github.*'.")],
    effect: Literal["read", "write", "send"] | None = None,
    when: Annotated[list[str] | None, typer.Option(help="ARGUMENT=PATTERN; repeatable.")] = None,
) -> None:
    """Add a policy."""
    from gofer.services.core.toolbox import policies, policy_notes, rules

    pairs = [re.split(r"=|(?=[<>])", one, maxsplit=1) for one in when or []]
    if any(len(pair) < 2 for pair in pairs):
        raise GoferError("invalid_arguments", "Write --when as in 'body.to=*@example.com'.")
    conditions = dict(pairs)
    if len(conditions) < len(when or []):
        raise GoferError("invalid_arguments", "A policy takes one condition for each argument.")

    def add(tx: "Tx", catalog: "Catalog") -> None:
        rule = rules.add(tx, catalog, action, tool, effect, conditions)
        print(f"{rule.id}\t{policies.sentence(rule)}")
        for note in policy_notes.views(tx, catalog, [rule])[0]["notes"]:
            print(note, file=sys.stderr)

    with_container(lambda container: container.store.write(add, container.toolbox.catalog))


@policies.command("list")
def list_policies(as_json: Json = False) -> None:
    """List the policies."""
    from gofer.services.base.storage.tables import StoredPolicy
    from gofer.services.core.toolbox import policies, policy_notes

    views = with_container(
        lambda container: container.store.read(policy_notes.views, container.toolbox.catalog)
    )
    if as_json:
        print_json(views)
    for view in [] if as_json else views:
        rule = StoredPolicy(
            action=view["action"],
            tool=view["tool"],
            effect=view["effect"],
            conditions=view["conditions"],
        )
        print(view["id"], policies.sentence(rule), *view["notes"], sep="\t")


@policies.command("remove")
def remove_policy(id: Annotated[int, typer.Argument(min=0, max=2**31)]) -> None:
    """Remove a policy."""
    from gofer.services.core.toolbox import rules

    with_container(lambda container: container.store.write(rules.remove, id))


@policies.command()
def explain(
    tool: str,
    arguments: Annotated[str, typer.Option(help="As JSON.")] = "{}",
    as_json: Json = False,
) -> None:
    """Say whether a call would run, ask or be blocked, and why."""
    asked = {"path": tool, "arguments": json_option("--arguments", arguments)}
    said = with_container(lambda p: p.toolbox.call_as_person(p.store, "policies.explain", asked))
    if as_json:
        print_json(said)
    else:
        print(f"{said['action']}: {said['reason']}")


@tokens.command("add")
def add_token(
    name: str,
    rights: Annotated[
        str, typer.Option(help="Some of: tools,read,chat,approve,metrics.")
    ] = "tools",
    as_json: Json = False,
) -> None:
    """Make a token, and print it once."""
    from gofer.services.base.people import tokens

    wanted, known = set(rights.replace(",", " ").split()), get_args(tokens.Right)
    if not wanted or wanted - set(known):
        raise GoferError("invalid_arguments", f"--rights takes some of: {','.join(known)}.")
    made = with_container(lambda container: container.store.write(tokens.issue, name, wanted))
    if as_json:
        print_json(made)
    else:
        print(made["token"])


@tokens.command("list")
def list_tokens(as_json: Json = False) -> None:
    """List the tokens."""
    from gofer.services.base.people import tokens

    found: list[tokens.TokenView] = with_container(
        lambda container: container.store.read(tokens.listed)
    )
    if as_json:
        print_json(found)
    for one in [] if as_json else found:
        print(f"{one['id']}\t{one['name']}\t{', '.join(one['rights'])}")


@tokens.command()
def revoke(id: str) -> None:
    """Revoke a token, and end its streams, its waiting cards and its unfinished work."""
    from gofer.services.features.devices import revocation

    with_container(lambda container: container.store.write(revocation.revoke, id))
