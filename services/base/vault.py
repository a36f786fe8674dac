"""Stores secrets encrypted in the database, under a key that is kept outside it."""

from cryptography.fernet import Fernet, InvalidToken

from gofer.services.base.storage import OWNER, Tx, tables


class Vault:
    def __init__(self, key: str) -> None:
        self._cipher = Fernet(key)

    def get(self, tx: Tx, name: str) -> str | None:
        """Returns a secret, or None.

        A lost key file also gives None, so that the person is asked for the secret again.
        """
        row = tx.first(tables.secrets, name=name)
        return self.unseal(row.ciphertext) if row else None

    def get_with_owner_fallback(self, tx: Tx, name: str) -> str | None:
        """Returns the person's secret, or the owner's if they have none of their own."""
        return self.get(tx, name) or self.get(tx.of(OWNER), name)

    def put(self, tx: Tx, name: str, secret: str | None) -> None:
        tx.delete(tables.secrets, name=name)
        if secret is not None:
            tx.insert(tables.secrets, name=name, ciphertext=self.seal(secret))

    def seal(self, text: str) -> str:
        return self._cipher.encrypt(text.encode()).decode()

    def unseal(self, sealed: str, seconds: int | None = None) -> str | None:
        try:
            return self._cipher.decrypt(sealed.encode(), seconds).decode()
        except InvalidToken:
            return None
