"""Gives a kind its access to one source."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import FetchResult, Signature
from gofer.services.base.outbound.redaction import Scrubber
from gofer.services.base.storage.tables import Source
from gofer.services.core.toolbox.tool import Caller

MAX_DESCRIPTION_BYTES = 50_000_000
MAX_RESPONSE_BYTES = 10_000_000
SECONDS = 50  # A request must end within the calling script's own time limit.
# This prefix marks the location of a description that was uploaded on the page.
UPLOADED = "upload:"


@dataclass(frozen=True, repr=False)
class EnvSignature(Signature):
    """The environment variables that pass a secret to a source that is a program."""

    env: dict[str, str] = field(default_factory=dict)


class Signer(Protocol):
    async def signature(self, link: "Link", rejected: Signature | None = None) -> Signature | None:
        """Returns what signs a request, or None if nobody has signed in.

        Given a signature that was `rejected`, it returns a renewed one, or None.
        """


@dataclass
class Link:
    """A kind's access to one source, on behalf of one caller.

    Its requests are checked for private addresses and signed, and secrets are removed from their
    answers.
    """

    source: Source  # Its `location` is a URL, an absolute path or a command.
    caller: Caller
    signer: Signer
    named: list[str]  # These URLs may lead to private addresses.
    uploaded: bytes | None = None
    # This is true if the tool call changes something, whatever its HTTP method.
    changes: bool = False
    # This is true if the machine's owner typed the addresses and the sign-in.
    by_owner: bool = True
    scrubber: Scrubber = field(default_factory=Scrubber)

    @property
    def is_remote(self) -> bool:
        return is_url(self.source.location)

    async def signature(self, rejected: Signature | None = None) -> Signature | None:
        signature = await self.signer.signature(self, rejected)
        self.scrubber.add(*signature.secrets if signature else ())
        return signature

    async def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        max_bytes: int = MAX_RESPONSE_BYTES,
    ) -> FetchResult:
        """Makes a signed request, and returns any answer but a 401.

        After a 401 it tries once more if the sign-in can be renewed, and otherwise raises.
        """
        given: dict[str, Any] = dict(method=method, headers=headers, body=body, named=self.named)
        given |= dict(max_bytes=max_bytes, seconds=SECONDS, changes=self.changes)
        signature = await self.signature()
        answer = await outbound.fetch(url, signature=signature, **given)
        signed = signature and signature.origin == outbound.origin(url)
        direct = answer.url == str(outbound.parsed(url))
        if answer.status == 401 and signed and direct and (new := await self.signature(signature)):
            answer = await outbound.fetch(url, signature=new, **given)
        if answer.status == 401 and signed and not direct:
            message = f"{self.source.name} redirects to {answer.url}, where no secret may follow."
            raise GoferError("redirected", message, fix="Add the source by its final address.")
        if answer.status == 401:
            raise self.sign_in_needed()
        echoed = self.scrubber.json(dict(answer.headers))
        return replace(answer, headers=echoed, body=self.scrubber.bytes(answer.body))

    async def read(self, location: str | None = None) -> FetchResult:
        """Reads the description, or a document that it refers to.

        The answer's `url` says where it finally came from.
        """
        location = location or self.source.location
        if is_url(location):
            answer = await self.request("GET", location, max_bytes=MAX_DESCRIPTION_BYTES)
            if answer.status == 403:
                raise self.sign_in_needed()
            if answer.status != 200:
                host = outbound.parsed(location).host
                raise GoferError("bad_description", f"{host} answered with {answer.status}.")
            return answer
        if location == self.source.location and self.uploaded is not None:
            return FetchResult(200, {}, self.uploaded, location)
        if location != self.source.location and not self._may_refer_to(location):
            message = "A description may refer to a file only if both are JSON or YAML files."
            raise GoferError("bad_description", message)
        return FetchResult(200, {}, await asyncio.to_thread(_file, Path(location)), location)

    def sign_in_needed(self) -> GoferError:
        return sign_in_needed(self.source.name)

    def _may_refer_to(self, path: str) -> bool:
        is_file = not self.is_remote and not self.source.location.startswith(UPLOADED)
        return is_file and path.lower().endswith((".json", ".yaml", ".yml"))


def sign_in_link(name: str) -> str:
    return f"[Sign in to {name}](#/connections?source={name})"


def sign_in_needed(name: str) -> GoferError:
    return GoferError(
        "sign_in_needed",
        f"{name} wants a sign-in, or no longer accepts the one it has.",
        fix=f"Give the person this link: {sign_in_link(name)}.",
    )


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def _file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_DESCRIPTION_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise GoferError("bad_description", f"{path} cannot be read: {cause}.") from None
    if len(data) > MAX_DESCRIPTION_BYTES:
        raise GoferError("too_large", f"{path} is over {MAX_DESCRIPTION_BYTES:,} bytes.")
    return data
