"""What is stored about a sign-in. Records are in the vault; their secrets are with a provider."""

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
# What the service last made of a sign-in. It is `expired` once its renewal was refused.
State = Literal["untried", "accepted", "refused", "expired"]


class SecretLocation(BaseModel):
    """Where a secret is. Each has a new name, so an old record never leads to a new secret."""

    provider: str
    name: str


class SignInRecord(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True, defer_build=True)
    slot: ClassVar[str]

    origin: str  # the only one that this sign-in is for; of a program, its command line
    secret: SecretLocation | None = None


class Credential(SignInRecord):
    """For OAuth, its secret is the `Tokens`."""

    slot = "credential"

    type: str
    provider: str
    place: Place = "header"
    name: str = ""  # of the key, or the user
    app_id: str = ""
    state: State = "untried"
    refused_by_load: bool = False  # so a description that loads shows that it works again


class OAuthApp(SignInRecord):
    slot = "app"

    id: str = Field(default_factory=new_id)
    client_id: str = ""
    authorization_url: str = ""
    token_url: str = ""
    scopes: list[str] = []
    typed: list[str] = []  # the endpoints that the owner gave, which may be private
    auth_method: str | None = None
    registered_for: str | None = None  # the callback, if Gofer registered itself
    resource: str | None = None
    issuer: str | None = None
    names_issuer: bool = False  # in its callbacks


class PendingFlow(SignInRecord):
    """A code flow whose browser has not come back. The sign-in before it works meanwhile."""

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
    def __init__(self, vault: Vault, providers: Mapping[str, Provider]) -> None:
        self._vault, self._providers = vault, providers

    def get(self, tx: Tx, kind: type[R], source_id: str) -> R | None:
        text = self._vault.get(tx, f"signin:{source_id}:{kind.slot}")
        return kind.model_validate_json(text) if text else None

    async def swap(self, store: Store, kind: type[R], source_id: str, new: R | None) -> R | None:
        """Gives the record that was there, whose secret is gone."""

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
        """Where to keep what a server issues, for someone who chose `provider`."""
        return DEFAULT if self.provider(provider).read_only else provider

    async def reveal(self, store: Store, kept: SecretLocation | None) -> str | None:
        return await self.provider(kept.provider).get(store, kept.name) if kept else ""

    async def discard(self, store: Store, kept: SecretLocation | None) -> None:
        try:
            if kept:
                await self.provider(kept.provider).put(store, kept.name, None)
        except GoferError as error:  # a locked keychain must not stop a source's removal
            logger.warning("An unused secret (%s) could not be removed: %s", kept, error)
