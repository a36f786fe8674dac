"""Stores sign-ins. Their records are in the vault, and their secrets are with a provider."""

import logging
from collections.abc import Mapping
from typing import ClassVar, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import Store, Tx, new_id
from gofer.services.base.vault import Vault
from gofer.services.extensions.sources.signin.methods import Place
from gofer.services.extensions.sources.signin.providers import DEFAULT, Provider

logger = logging.getLogger(__name__)
# This is how the service last responded to a sign-in. It is `expired` once a renewal was refused.
State = Literal["untried", "accepted", "refused", "expired"]


class SecretLocation(BaseModel):
    """Where a secret is kept. Each gets a new name, so an old record never finds a new secret."""

    provider: str
    name: str


class SignInRecord(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True, defer_build=True)
    slot: ClassVar[str]

    # The sign-in is valid only for this origin, or for this command line if it is a program's.
    origin: str
    secret: SecretLocation | None = None


class Credential(SignInRecord):
    """A person's sign-in to a source. For OAuth, its secret is the `Tokens` as JSON."""

    slot = "credential"

    type: str
    provider: str
    place: Place = "header"
    name: str = ""  # This is the key's name, or the user name.
    app_id: str = ""
    state: State = "untried"
    # If the refusal came while loading the description, a later successful load clears it.
    refused_by_load: bool = False


class OAuthApp(SignInRecord):
    """The OAuth client through which people sign in to a source."""

    slot = "app"

    id: str = Field(default_factory=new_id)
    client_id: str = ""
    authorization_url: str = ""
    token_url: str = ""
    scopes: list[str] = []
    typed: list[str] = []  # The owner typed these endpoints, so they may be private.
    auth_method: str | None = None
    # If Gofer registered itself with the server, this is the callback that it gave.
    registered_for: str | None = None
    resource: str | None = None
    issuer: str | None = None
    names_issuer: bool = False  # This is true if the server names its issuer in callbacks.


class PendingFlow(SignInRecord):
    """A code flow that waits for the browser's return. Any earlier sign-in works meanwhile."""

    slot = "pending"

    state: str = Field(repr=False)
    verifier: str = Field(repr=False)
    callback: str
    until: AwareDatetime
    provider: str
    app: OAuthApp
    client_secret: str = Field(repr=False)


class Tokens(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True, defer_build=True)

    access: str = Field(repr=False)
    refresh: str = Field(repr=False)
    renew_at: AwareDatetime | None


R = TypeVar("R", bound=SignInRecord)


class SignInStore:
    """Reads and writes sign-in records and their secrets."""

    def __init__(self, vault: Vault, providers: Mapping[str, Provider]) -> None:
        self._vault, self._providers = vault, providers

    def get(self, tx: Tx, kind: type[R], source_id: str) -> R | None:
        text = self._vault.get(tx, f"signin:{source_id}:{kind.slot}")
        return kind.model_validate_json(text) if text else None

    async def swap(self, store: Store, kind: type[R], source_id: str, new: R | None) -> R | None:
        """Replaces a record and returns the old one, whose secret is deleted unless still used."""

        def swap(tx: Tx) -> R | None:
            old = self.get(tx, kind, source_id)
            text = new.model_dump_json() if new else None
            self._vault.put(tx, f"signin:{source_id}:{kind.slot}", text)
            tx.must_reach_disk = bool(new)
            return old

        old = await store.write(swap)
        if old and not (new and new.secret == old.secret):
            await self.discard(store, old.secret)
        return old

    def amend(self, tx: Tx, source_id: str, tried: Credential, **changes: object) -> bool:
        """Records how a sign-in fared, unless it has been replaced or has expired meanwhile."""
        now = self.get(tx, Credential, source_id)
        if not now or not now.secret or now.secret != tried.secret:
            return False
        text = now.model_copy(update=changes).model_dump_json()
        self._vault.put(tx, f"signin:{source_id}:{Credential.slot}", text)
        return True

    def provider(self, name: str) -> Provider:
        if name not in self._providers:
            fix = f"There are: {', '.join(self._providers)}."
            raise GoferError("unknown_provider", "There is no such place for secrets.", fix=fix)
        return self._providers[name]

    async def keep(self, store: Store, provider: str, value: str) -> SecretLocation:
        kept = SecretLocation(provider=provider, name=f"signin:{new_id()}")
        await self.provider(provider).put(store, kept.name, value)
        return kept

    def writable(self, provider: str) -> str:
        """Picks where issued secrets go: `provider`, or the database if that is read-only."""
        return DEFAULT if self.provider(provider).read_only else provider

    async def reveal(self, store: Store, kept: SecretLocation | None) -> str | None:
        return await self.provider(kept.provider).get(store, kept.name) if kept else ""

    async def discard(self, store: Store, kept: SecretLocation | None) -> None:
        try:
            if kept:
                await self.provider(kept.provider).put(store, kept.name, None)
        except GoferError as error:  # A locked keychain must not stop a source's removal.
            logger.warning("An unused secret (%s) could not be removed: %s", kept, error)
