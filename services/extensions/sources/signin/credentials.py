"""Decides whose sign-in a call uses, which origin it is for, and where in a request it goes."""

import base64
import re
from typing import Any

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import Signature
from gofer.services.base.storage import Store
from gofer.services.base.storage.tables import Source
from gofer.services.extensions.sources.command import VARIABLE, Command
from gofer.services.extensions.sources.link import EnvSignature, Link, is_url
from gofer.services.extensions.sources.signin.methods import Key, Place
from gofer.services.extensions.sources.signin.records import Credential

_TOKEN = r"[\w!#$%&'*+.^`|~-]+"
_PRINTABLE = r"[^\x00-\x1f\x7f\ud800-\udfff]"
_NAMES = {"header": _TOKEN, "cookie": _TOKEN, "query": "[!-~]+", "env": VARIABLE}
_VALUES = {
    "header": "[ -~]+",
    "cookie": "[!-:<-~]+",
    "query": f"{_PRINTABLE}+",
    "env": r"[^\x00\ud800-\udfff]+",
}


def owners_store(link: Link) -> Store:
    return link.caller.store.db.of(link.source.owner)


def holders_store(link: Link) -> Store:
    return link.caller.store if link.source.options.get("own_sign_in") else owners_store(link)


def is_program(source: Source) -> bool:
    return source.kind == "mcp" and not is_url(source.location)


def destination(source: Source) -> str | None:
    """Returns the origin or the command to which a secret that is entered now would go."""
    if is_program(source):
        return source.location
    url = source.about.get("base_url") or source.options.get("base_url") or source.location
    return outbound.origin(url) if is_url(url) else None


def is_for(credential: Credential, source: Source) -> bool:
    """Returns whether a credential belongs to the source's API or to its description.

    A key that was entered to fetch the description keeps working for that, even if the API turns
    out to be at another origin.
    """
    described_at = is_url(source.location) and outbound.origin(source.location)
    return credential.origin in (destination(source), described_at)


def offered(source: Source, *types: str) -> dict[str, Any]:
    """Returns the description's scheme for the first of these types that it offers."""
    schemes = source.about.get("schemes", [])
    return next((scheme for kind in types for scheme in schemes if scheme["type"] == kind), {})


def usual_method(source: Source) -> str:
    if source.kind == "mcp":
        return "key" if is_program(source) else "oauth"
    return next((str(scheme["type"]) for scheme in source.about.get("schemes", [])), "bearer")


def place_of(key: Key, source: Source) -> tuple[Place, str]:
    scheme = offered(source, "key")
    if is_program(source):
        scheme = {"place": "env", "name": Command.parse(source.location).secret}
    place = key.place or scheme.get("place", "header")
    name = key.name or scheme.get("name") or ""
    if not re.fullmatch(_NAMES[place], name, re.ASCII):
        raise GoferError("bad_sign_in", f"The key needs a name that is valid in its {place}.")
    return place, name


def tidy(credential: Credential, secret: str) -> str:
    """Trims a secret, and refuses one that cannot be sent.

    An HTTP library's error would quote it.
    """
    if credential.type == "basic":
        secret, allowed = secret.strip("\r\n"), f"{_PRINTABLE}*"  # A password may end in a space.
    else:
        secret, allowed = secret.strip(), _VALUES[credential.place]
    if credential.type == "bearer":
        secret = re.sub(r"(?i)^(authorization:\s*)?bearer(\s+|$)", "", secret)
    if not secret and not (credential.type == "basic" and credential.name):
        raise GoferError("bad_secret", "The secret is empty.")
    if not re.fullmatch(allowed, secret):
        message = f"The secret has a line break or a character that no {credential.place} can hold."
        raise GoferError("bad_secret", message, fix="Copy it again.")
    return secret


def signature(credential: Credential, secret: str) -> Signature:
    origin, name, secret = credential.origin, credential.name, tidy(credential, secret)
    if credential.type == "basic":
        pair = base64.b64encode(f"{name}:{secret}".encode()).decode()
        # Some APIs take their key as the user, with no password.
        secrets = (pair.rstrip("="), secret or name)
        return Signature(origin, {"Authorization": f"Basic {pair}"}, secrets=secrets)
    if credential.type != "key":
        return Signature(origin, {"Authorization": f"Bearer {secret}"}, secrets=(secret,))
    # In a value such as "Token abc", the key by itself must be scrubbed too.
    secrets = (secret, secret.split()[-1])
    if credential.place == "env":
        return EnvSignature(origin, env={name: secret}, secrets=secrets)
    field = {"header": "headers", "query": "query", "cookie": "cookies"}[credential.place]
    return Signature(origin, secrets=secrets, **{field: {name: secret}})
