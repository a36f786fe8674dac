"""Stores a source's sign-in, signs requests with it, and removes it."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Literal

from sqlalchemy.exc import OperationalError

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import Signature
from gofer.services.base.storage import Store, Tx, tables
from gofer.services.base.storage.tables import Source
from gofer.services.base.vault import Vault
from gofer.services.extensions.sources.link import Link
from gofer.services.extensions.sources.signin import credentials
from gofer.services.extensions.sources.signin.flows import OAuthFlows
from gofer.services.extensions.sources.signin.methods import Basic, Bearer, Key, Method, OAuth
from gofer.services.extensions.sources.signin.providers import DEFAULT, Provider
from gofer.services.extensions.sources.signin.records import (
    Credential,
    OAuthApp,
    PendingFlow,
    SignInStore,
    State,
)
from gofer.services.extensions.sources.signin.token_refresh import TokenRefresher, sign_in_lease


class SignIns:
    def __init__(self, vault: Vault, providers: Mapping[str, Provider]) -> None:
        self._records = SignInStore(vault, providers)
        self._refresher = TokenRefresher(self._records)
        self.flows = OAuthFlows(self._records)

    async def signature(self, link: Link, rejected: Signature | None = None) -> Signature | None:
        store = credentials.holders_store(link)
        credential = await store.read(self._records.get, Credential, link.source.id)
        if not credential or not credentials.is_for(credential, link.source):
            return None
        if credential.app_id:
            secret = await self._refresher.token(link, credential, rejected)
            return credentials.signature(credential, secret) if secret else None
        secret = await self._records.reveal(store, credential.secret)
        signature = None if secret is None else credentials.signature(credential, secret)
        return None if signature == rejected else signature

    def status(self, tx: Tx, source: Source) -> dict[str, str] | None:
        """Returns the sign-in's type and provider, unless it is missing or known not to work."""
        credential = self._held(tx, source)
        if not credential or self.state(tx, source) not in ("untried", "accepted"):
            return None
        return {"type": credential.type, "provider": credential.provider}

    def state(self, tx: Tx, source: Source) -> State | Literal["moved"] | None:
        """Returns the sign-in's `State`, or `moved` if the source now has another origin."""
        if not (credential := self._held(tx, source)):
            return None
        return credential.state if credential.origin == credentials.destination(source) else "moved"

    @asynccontextmanager
    async def record_outcome(self, link: Link, *, loads: bool = False) -> AsyncIterator[None]:
        """Records whether the service accepts the sign-in, during a call or while it `loads`."""
        source = link.source
        tried = await link.caller.store.read(self._held, source)
        try:
            yield
        except GoferError as error:
            if tried and error.code == "sign_in_needed":
                await self._note(link, tried, "refused", refused_by_load=loads)
            raise
        # Most descriptions are public, so loading one proves nothing about a key.
        is_from_api = source.kind in ("mcp", "graphql") and link.is_remote
        if tried and (
            not loads or is_from_api or source.status != "ready" or tried.refused_by_load
        ):
            await self._note(link, tried, "accepted", refused_by_load=False)

    async def enter(self, link: Link, given: Method, callback: str) -> str | None:
        """Stores a sign-in or starts one. Returns the address to open, if it needs a browser."""
        source = link.source
        self._records.provider(given.provider)
        _check_holder(link)
        if given.provider != DEFAULT and not link.by_owner:
            raise GoferError("forbidden", "Only the owner's secrets can be kept outside Gofer.")
        if not (origin := credentials.destination(source)):
            message = f"{source.name} has no address that a secret could go to."
            raise GoferError("bad_sign_in", message, fix="Add it again with a base URL.")
        place = credentials.place_of(given, source)[0] if isinstance(given, Key) else None
        if credentials.is_program(source) != (place == "env"):
            message = "A program takes a key in an environment variable, and only a program does."
            raise GoferError("bad_sign_in", message)
        if isinstance(given, OAuth):
            return await self.flows.begin(link, given, origin, callback)
        await self._keep(link, given, origin)
        return None

    async def sign_out(self, link: Link) -> None:
        """Removes a sign-in. An OAuth app with which other people sign in is kept."""
        _check_holder(link)
        is_shared = link.source.options.get("own_sign_in")
        await self._clear(credentials.holders_store(link), link.source, keep_app=bool(is_shared))

    async def forget(self, store: Store, source: Source) -> None:
        """Removes everyone's sign-ins to a source that is being removed."""
        for owner in await store.db.owners(tables.secrets):
            await self._clear(store.db.of(owner), source, keep_app=False)

    async def close(self) -> None:
        """Waits for a refresh that is under way, whose token would otherwise be lost."""
        await self._refresher.close()

    def _held(self, tx: Tx, source: Source) -> Credential | None:
        holder = tx if source.options.get("own_sign_in") else tx.of(source.owner)
        return self._records.get(holder, Credential, source.id)

    async def _note(self, link: Link, tried: Credential, state: State, **more: bool) -> None:
        def note(tx: Tx) -> None:
            if self._records.amend(tx, link.source.id, tried, state=state, **more):
                tx.of(link.caller.store.owner).emit("changed", what="sources")

        if tried.state != state:
            with suppress(OperationalError):  # The call's own outcome matters more.
                await credentials.holders_store(link).write(note)

    async def _keep(self, link: Link, given: Key | Bearer | Basic, origin: str) -> None:
        records, store = self._records, credentials.holders_store(link)
        credential = Credential(origin=origin, type=given.type, provider=given.provider)
        if isinstance(given, Key):
            credential.place, credential.name = credentials.place_of(given, link.source)
        elif isinstance(given, Basic):
            if ":" in given.user:
                raise GoferError("bad_sign_in", "A user name cannot hold a colon.")
            credential.name = given.user
        secret = given.secret.get_secret_value()
        is_reference = records.provider(given.provider).read_only
        secret = secret.strip().strip('"') if is_reference else credentials.tidy(credential, secret)
        credential.secret = await records.keep(store, given.provider, secret)
        async with sign_in_lease(store, link.source.id):
            await records.swap(store, Credential, link.source.id, credential)

    async def _clear(self, store: Store, source: Source, *, keep_app: bool) -> None:
        async with sign_in_lease(store, source.id):
            await self._records.swap(store, PendingFlow, source.id, None)
            old = await self._records.swap(store, Credential, source.id, None)
            if not keep_app or (old and old.type == "client"):
                await self._records.swap(store, OAuthApp, source.id, None)


def _check_holder(link: Link) -> None:
    if credentials.holders_store(link).owner != link.caller.store.owner:
        raise GoferError(
            "forbidden",
            f"{link.source.name} is shared: an admin signs in to it, on the Connections page.",
        )
