"""The parts that all others stand on: the data folder, the database and the ways to sign in."""

from contextlib import AsyncExitStack
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import quote

from gofer.server import keys
from gofer.server.settings import Settings
from gofer.services.base.clock import Clock, system_clock
from gofer.services.base.errors import GoferError
from gofer.services.base.people.openid import OpenId
from gofer.services.base.storage import OWNER, Database, Store
from gofer.services.base.storage.migrations import migrate
from gofer.services.base.vault import Vault


class Groundwork:
    def __init__(self, settings: Settings, clock: Clock = system_clock) -> None:
        self.settings = settings
        self.role = "serve"  # or "worker"; or "front", which serves and runs no jobs
        self.drain_seconds = 0.0  # how long jobs may go on once it is stopping
        self._clock = clock
        self._cleanup = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._cleanup.aclose()

    @cached_property
    def home(self) -> Path:
        home = self.settings.home.absolute()
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            message = f"The data folder {home} cannot be made: {error.strerror}."
            raise GoferError("bad_home", message, fix="Set GOFER_HOME to another.") from None
        return home

    @cached_property
    def token(self) -> str:
        return self._keys[0]

    @cached_property
    def _keys(self) -> tuple[str, str]:
        if self.settings.database_url:
            return keys.shared(self.db, self.home, self.settings.token)
        return keys.own(self.home, self.settings.token)

    def last_address(self) -> str:
        """Where the server was last reached, for a link that another process gives."""
        noted = self.home / "address"
        return self.settings.public_url or (
            noted.read_text() if noted.exists() else "http://127.0.0.1:8001"
        )

    def sign_in_link(self, address: str | None) -> str:
        return f"{address}/login?token={quote(self.token, safe='')}"

    def invitation(self, token: str | None, address: str) -> str:
        """The token is after the #, so that a chat app's preview of the link does not use it up."""
        return f"{address}/#/?join={token}" if token else f"{address}/openid"

    @cached_property
    def openid(self) -> OpenId | None:
        s = self.settings
        if not s.oidc_issuer or not s.oidc_client_id:
            return None
        domains = [domain.lower().lstrip("@") for domain in s.oidc_domains]
        return OpenId(s.oidc_issuer, s.oidc_client_id, s.oidc_client_secret, domains)

    @cached_property
    def db(self) -> Database:
        path, address = self.home / "gofer.db", self.settings.database_url
        if not address and not path.exists():
            path.touch(0o600)
        db = Database(address or path, self._clock, self.settings.timezone)
        self._cleanup.callback(db.close)
        migrate(db)
        return db

    @property
    def store(self) -> Store:
        return self.db.of(OWNER)

    @cached_property
    def vault(self) -> Vault:
        return Vault(self._keys[1])
