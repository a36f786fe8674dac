"""Gets a first OAuth token, with a browser and a code or with client credentials."""

import hmac
import secrets
from datetime import timedelta

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Database, Store, tables
from gofer.services.base.storage.tables import Source
from gofer.services.extensions.sources.link import Link
from gofer.services.extensions.sources.signin import credentials, oauth
from gofer.services.extensions.sources.signin.methods import OAuth
from gofer.services.extensions.sources.signin.records import (
    Credential,
    OAuthApp,
    PendingFlow,
    SignInStore,
)
from gofer.services.extensions.sources.signin.token_refresh import apps_store, sign_in_lease

CALLBACK = "/signed-in"
FLOW_LIFETIME = timedelta(minutes=15)


class OAuthFlows:
    def __init__(self, records: SignInStore) -> None:
        self._records = records

    async def begin(self, link: Link, given: OAuth, origin: str, callback: str) -> str | None:
        """Starts a sign-in. Returns the address to open in a browser, if one is needed."""
        app, secret = await self._app(link, given, origin, callback)
        endpoints = [app.token_url, *[app.authorization_url] * (given.type == "oauth")]
        if not all(endpoints):
            message = f"{link.source.name} does not say where its OAuth server is."
            raise GoferError("bad_sign_in", message, fix="Enter its addresses.")
        if not app.client_id:
            message = f"Make an OAuth app with {link.source.name}, and enter its client id."
            raise GoferError("bad_sign_in", message)
        for endpoint in endpoints:
            oauth.check_endpoint(endpoint, [*link.named, *app.typed])
        if given.type == "client":
            await self._finish(link, app, secret, given.provider, scope=" ".join(app.scopes))
            return None
        store = link.caller.store
        pending = PendingFlow(
            origin=origin,
            state=f"{store.owner}.{link.source.id}.{secrets.token_urlsafe()}",
            verifier=secrets.token_urlsafe(48),
            callback=callback,
            until=store.db.clock() + FLOW_LIFETIME,
            provider=given.provider,
            app=app,
            client_secret=secret,
        )
        await self._records.swap(store, PendingFlow, link.source.id, pending)
        return oauth.authorization_url(pending)

    async def claim(self, db: Database, state: str) -> tuple[Store, Source, PendingFlow]:
        """Finds the person, the source and the flow for a callback's `state`, which works once."""
        owner, source_id, _ = ["", "", *state.rsplit(".", 2)][-3:]
        store = db.of(owner)
        found = await store.read(self._records.get, PendingFlow, source_id)
        if found and hmac.compare_digest(found.state.encode(), state.encode()):
            taken = await self._records.swap(store, PendingFlow, source_id, None)
            source = await db.find(tables.sources, tables.sources.c.id == source_id)
            if source and taken == found and db.clock() < found.until:
                return store, source, found
        raise GoferError("sign_in_expired", "This sign-in is used or too old.", fix="Start again.")

    async def complete(
        self, link: Link, pending: PendingFlow, code: str, issuer: str | None
    ) -> None:
        app = pending.app
        if pending.origin != credentials.destination(link.source):
            raise GoferError("bad_sign_in", "The source has moved meanwhile.", fix="Start again.")
        if app.issuer and (issuer or app.names_issuer) and issuer != app.issuer:
            raise GoferError("bad_sign_in", "The answer came from another sign-in server.")
        proof = dict(code=code, code_verifier=pending.verifier, redirect_uri=pending.callback)
        await self._finish(link, app, pending.client_secret, pending.provider, **proof)

    async def _app(
        self, link: Link, given: OAuth, origin: str, callback: str
    ) -> tuple[OAuthApp, str]:
        """Returns the stored app if nothing was typed, or else a new app and its secret."""
        source, home = link.source, apps_store(link, given.type)
        secret = given.secret.get_secret_value().strip()
        typed = [url for url in (given.authorization_url, given.token_url) if url]
        is_owner = home.owner == link.caller.store.owner
        stored = await home.read(self._records.get, OAuthApp, source.id)
        if given.client_id or secret or typed:
            if not is_owner:
                raise GoferError("forbidden", "Only the source's owner sets up its OAuth app.")
        elif stored and stored.origin == origin:
            # A server may have forgotten a registration, so Gofer registers again unless other
            # people share it.
            is_shared = source.options.get("own_sign_in") and stored.registered_for == callback
            if not stored.registered_for or is_shared:
                if is_owner and given.scopes:
                    stored.scopes = given.scopes
                return stored, ""
        scheme = credentials.offered(source, given.type, "oauth", "client")
        app = OAuthApp(
            origin=origin,
            client_id=given.client_id,
            authorization_url=given.authorization_url or scheme.get("authorization_url", ""),
            token_url=given.token_url or scheme.get("token_url", ""),
            scopes=scheme.get("scopes", []) if given.scopes is None else given.scopes,
            typed=typed * link.by_owner,
        )
        if source.kind == "mcp" and not app.token_url:
            # The MCP SDK is slow to import.
            from gofer.services.extensions.sources.signin import mcp_discovery

            server = await mcp_discovery.discover(link, app)
            if not app.client_id and given.type == "oauth":
                secret = await mcp_discovery.register(link, app, server, callback)
        return app, secret

    async def _finish(
        self, link: Link, app: OAuthApp, secret: str, provider: str, **proof: str
    ) -> None:
        """Asks for a token and stores it. Nothing is replaced unless the server gives one."""
        records, kind = self._records, "oauth" if "code" in proof else "client"
        home, holder = apps_store(link, kind), credentials.holders_store(link)
        if secret:
            keeper = records.writable(provider) if app.registered_for else provider
            app.secret = await records.keep(home, keeper, secret)
        try:
            revealed = await records.reveal(home, app.secret) or ""
            grant = "authorization_code" if kind == "oauth" else "client_credentials"
            tokens = await oauth.grant(link, app, revealed, grant, **proof)
            kept = await records.keep(holder, records.writable(provider), tokens.model_dump_json())
        except GoferError:
            await records.discard(home, app.secret if secret else None)
            raise
        credential = Credential(
            origin=app.origin,
            secret=kept,
            type=kind,
            provider=provider,
            app_id=app.id,
            state="accepted",
        )
        async with sign_in_lease(holder, link.source.id):
            await records.swap(home, OAuthApp, link.source.id, app)
            await records.swap(holder, Credential, link.source.id, credential)
