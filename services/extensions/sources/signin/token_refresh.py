"""Keeps OAuth tokens fresh. A rotating refresh token works once, so only one caller may use it."""

import asyncio
from contextlib import AbstractAsyncContextManager

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import Signature
from gofer.services.base.storage import Store, Tx, leases
from gofer.services.extensions.sources.link import Link
from gofer.services.extensions.sources.signin import oauth
from gofer.services.extensions.sources.signin.credentials import holders_store, owners_store
from gofer.services.extensions.sources.signin.providers import DEFAULT
from gofer.services.extensions.sources.signin.records import (
    Credential,
    OAuthApp,
    SignInStore,
    Tokens,
)


def apps_store(link: Link, kind: str) -> Store:
    """Returns the store that holds a source's OAuth app.

    Client credentials are themselves a person's sign-in, whereas a code flow's app is shared.
    """
    return holders_store(link) if kind == "client" else owners_store(link)


def sign_in_lease(store: Store, source_id: str) -> AbstractAsyncContextManager[None]:
    return leases.held(store, f"signin:{source_id}")


class TokenRefresher:
    def __init__(self, records: SignInStore) -> None:
        self._records = records
        # Each refresh is keyed by the token that it replaces, so that callers share it.
        self._running: dict[str, asyncio.Task[Tokens | None]] = {}

    async def token(
        self, link: Link, credential: Credential, rejected: Signature | None
    ) -> str | None:
        if not (tokens := await self._tokens(link, credential)):
            return None
        is_due = tokens.renew_at and tokens.renew_at <= link.caller.store.db.clock()
        if is_due or (rejected and tokens.access in rejected.secrets):
            key = f"{credential.secret} {tokens.access}"
            if key not in self._running:
                self._running[key] = asyncio.create_task(self._renew(link, credential, tokens))
                self._running[key].add_done_callback(lambda _: self._running.pop(key))
            # The refresh is shielded, so that stopping a script cannot lose the only copy of the
            # new token.
            tokens = await asyncio.shield(self._running[key])
        return tokens.access if tokens else None

    async def close(self) -> None:
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _tokens(self, link: Link, credential: Credential) -> Tokens | None:
        if not (text := await self._records.reveal(holders_store(link), credential.secret)):
            return None
        tokens = Tokens.model_validate_json(text)
        link.scrubber.add(tokens.access, tokens.refresh)
        return tokens

    async def _renew(self, link: Link, seen: Credential, stale: Tokens) -> Tokens | None:
        records, source_id, holder = self._records, link.source.id, holders_store(link)
        async with sign_in_lease(holder, source_id):
            credential = await holder.read(records.get, Credential, source_id)
            if not credential or credential.app_id != seen.app_id:
                return None
            if (stored := await self._tokens(link, credential)) != stale:
                return stored  # Another process has already refreshed them.
            if tokens := await self._ask(link, credential, stale):
                await self._save(link, credential, tokens)
            else:
                expired = credential.model_copy(update={"secret": None, "state": "expired"})
                await records.swap(holder, Credential, source_id, expired)
                await holder.write(Tx.emit, "changed", what="sources")
            return tokens

    async def _ask(self, link: Link, credential: Credential, stale: Tokens) -> Tokens | None:
        """Asks the server for new tokens. Returns None if the person must sign in again."""
        home = apps_store(link, credential.type)
        app = await home.read(self._records.get, OAuthApp, link.source.id)
        if not app or app.id != credential.app_id:
            return None
        secret = await self._records.reveal(home, app.secret) or ""
        try:
            if credential.type == "client":
                scope = " ".join(app.scopes)
                return await oauth.grant(link, app, secret, "client_credentials", scope=scope)
            if stale.refresh:
                given = {"refresh_token": stale.refresh}
                return await oauth.grant(link, app, secret, "refresh_token", **given)
        except GoferError as error:
            if error.code != oauth.REFUSED:
                raise
        return None

    async def _save(self, link: Link, credential: Credential, tokens: Tokens) -> None:
        records, holder, text = self._records, holders_store(link), tokens.model_dump_json()
        assert credential.secret
        try:
            await records.provider(credential.secret.provider).put(
                holder, credential.secret.name, text
            )
        except GoferError:
            # The old refresh token is spent, so the new one is kept in the database instead.
            moved = {"secret": await records.keep(holder, DEFAULT, text), "provider": DEFAULT}
            await records.swap(
                holder, Credential, link.source.id, credential.model_copy(update=moved)
            )
