"""Stands in for `SEARCH HEADER` on a server that refuses it, as Yahoo's has been seen to.

Gofer fetches the header of each message once, and puts the UIDs that match in the key's place.
"""

import time
from collections.abc import Callable, Sequence

from gofer.services.base.bounded_cache import BoundedCache

RETRY_SECONDS = 3600  # A refusal can take the server seconds, so it is not asked again at once.
LONGEST_LIST = 200  # Servers limit the length of a command.


class HeaderKey(bytes):
    """The word HEADER where it is a search key, and not text to search for."""


class HeaderSearch:
    """One mailbox's fetched headers. Its connections share it, each from its own thread."""

    def __init__(self) -> None:
        self._refused_until = 0.0
        self._values: BoundedCache[tuple[object, bytes], dict[int, bytes]] = BoundedCache(100)

    @property
    def is_needed(self) -> bool:
        return time.monotonic() < self._refused_until

    def note_refusal(self) -> None:
        self._refused_until = time.monotonic() + RETRY_SECONDS

    def rewritten(
        self,
        criteria: Sequence[bytes],
        folder: object,
        uids: Sequence[int],
        fetch: Callable[[Sequence[int], str], dict[int, bytes]],
    ) -> list[bytes]:
        """The criteria without HEADER. `folder` must differ whenever its UIDs mean other mail."""
        words, result = iter(criteria), []
        for word in words:
            if not isinstance(word, HeaderKey):
                result.append(word)
                continue
            name, text = next(words), next(words).lower()
            values = self._values.get((folder, name), {})
            if new := [uid for uid in uids if uid not in values]:
                values = values | fetch(new, name.decode())
                self._values[folder, name] = values = {uid: values.get(uid, b"") for uid in uids}
            result += _key_for([uid for uid in uids if text in values[uid].lower()])
        return result


def _key_for(uids: list[int]) -> list[bytes]:
    if not uids:
        return [b"DELETED"]  # Every search also says UNDELETED, so this matches nothing.
    if len(uids) > LONGEST_LIST:
        return [b"UID", b"%d:%d" % (uids[0], uids[-1])]  # The caller checks each candidate.
    return [b"UID", b",".join(b"%d" % uid for uid in uids)]
