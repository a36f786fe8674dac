"""The owner's token and the key to the secrets, which all processes on one Postgres must share.

The database holds the token encrypted with the key, and the key encrypted with the token.
So a process needs only one of the two: `GOFER_TOKEN`, or the key file of another process.
"""

import base64
import hashlib
import secrets
from collections.abc import Callable
from pathlib import Path

from cryptography.fernet import Fernet
from filelock import FileLock

from gofer.services.base import preferences
from gofer.services.base.errors import GoferError
from gofer.services.base.storage import ORGANIZATION, Database
from gofer.services.base.vault import Vault

TOKEN_FILE, KEY_FILE = "token", "secret.key"


def own(home: Path, token: str | None) -> tuple[str, str]:
    """Returns the token and the key from the data folder, and makes them if need be."""
    key = _kept_in(home / KEY_FILE, lambda: Fernet.generate_key().decode())
    return token or _kept_in(home / TOKEN_FILE, secrets.token_urlsafe), key


def shared(db: Database, home: Path, token: str | None) -> tuple[str, str]:
    with db.transaction(ORGANIZATION) as tx:
        kept = preferences.get(tx, "keys")
        known, key = _opened(kept, home, token) if kept else (None, own(home, token)[1])
        token = token or known or own(home, None)[0]
        if token != known:
            salt = secrets.token_hex()
            sealed = {"key": _vault_for(token, salt).seal(key), "token": Vault(key).seal(token)}
            preferences.put(tx, "keys", sealed | {"salt": salt})
    return token, key


def _kept_in(path: Path, make: Callable[[], str]) -> str:
    """The text of a file that only its owner can read, made on first use."""
    with FileLock(path.with_name("keys.lock")):
        if not path.exists() or not path.read_text("utf-8").strip():
            path.touch(0o600)
            path.write_text(make(), "utf-8")
        return path.read_text("utf-8").strip()


def _opened(kept: dict[str, str], home: Path, token: str | None) -> tuple[str, str]:
    file = home / KEY_FILE
    key = file.read_text("utf-8").strip() if file.exists() else ""
    if key and (known := Vault(key).unseal(kept["token"])):
        return known, key
    if token and (key := _vault_for(token, kept["salt"]).unseal(kept["key"]) or ""):
        _kept_in(file, lambda: key)  # With the key on disk, the token can later be changed.
        return token, key
    raise GoferError(
        "bad_setting",
        "This database belongs to a Gofer with another token, so its secrets cannot be opened.",
        fix=f"Set GOFER_TOKEN as on the other machines, or copy {KEY_FILE} from one of them.",
    )


def _vault_for(token: str, salt: str) -> Vault:
    derived = hashlib.scrypt(token.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=32)
    return Vault(base64.urlsafe_b64encode(derived).decode())
