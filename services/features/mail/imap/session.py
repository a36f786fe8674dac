"""The IMAP commands of one piece of work on one connection. They touch only the messages named."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from gofer.services.features.mail.imap.folders import NEW_NAMES, ImapFolder, classify
from gofer.services.features.mail.imap.header_search import HeaderKey, HeaderSearch
from gofer.services.features.mail.imap.library import CONNECTION_ERRORS, ImapError

CHUNK = 500  # Servers limit the length of a command.
_BUSY = re.compile(r"\[(UNAVAILABLE|INUSE|LIMIT)\]")


class ImapSession:
    def __init__(self, client: Any, headers: HeaderSearch) -> None:
        self.client, self._headers = client, headers
        self._open: tuple[ImapFolder, bool] | None = None
        self.state: dict[bytes, Any] = {}

    @cached_property
    def is_gmail(self) -> bool:
        return bool(self.client.has_capability("X-GM-EXT-1"))

    @cached_property
    def folders(self) -> list[ImapFolder]:
        return classify(self.client.list_folders(), self.is_gmail)

    @property
    def homes(self) -> list[ImapFolder]:
        """The folders that hold all mail between them. On Gmail the others only repeat All Mail."""
        if self.is_gmail and self.folder("ALL"):
            return [one for one in self.folders[::-1] if one.role in ("ALL", "SPAM", "TRASH")]
        return self.folders

    def folder(self, role: str) -> ImapFolder | None:
        return next((folder for folder in self.folders if folder.role == role), None)

    def ensure(self, role: str) -> ImapFolder:
        if found := self.folder(role) or (self.folder("ALL") if role == "ARCHIVE" else None):
            return found
        spaces = self.client.has_capability("NAMESPACE") and self.client.namespace().personal
        name = (spaces[0][0] if spaces else "") + NEW_NAMES[role]
        try:
            self.client.create_folder(name)
        except ImapError:
            if not self.client.folder_exists(name):  # Another connection may have just made it.
                raise
        with suppress(ImapError):
            self.client.subscribe_folder(name)
        del self.folders
        return self.folder(role) or ImapFolder(name, role)

    def open(self, folder: ImapFolder, *, write: bool = False) -> dict[bytes, Any]:
        if self._open not in ((folder, write), (folder, True)):
            self._open = None
            self.state = self.client.select_folder(folder.name, readonly=not write)
            self._open = (folder, write)
        return self.state

    def try_open(self, folder: ImapFolder) -> dict[bytes, Any]:
        """Like `open`, but empty for a folder of the person's that cannot be opened."""
        try:
            return self.open(folder)
        except ImapError as error:
            if folder.role or isinstance(error, CONNECTION_ERRORS):
                raise
            return {}

    def search(self, *criteria: bytes) -> list[int]:
        if not any(isinstance(word, HeaderKey) for word in criteria):
            return self._search(*criteria)
        if not self._headers.is_needed:
            try:
                return self._search(*criteria)
            except ImapError as error:
                if isinstance(error, CONNECTION_ERRORS) or _BUSY.search(str(error)):
                    raise
        uids = self._search()  # If this fails too, it was not HEADER that the server refused.
        if not self._headers.is_needed:
            self._headers.note_refusal()
        folder = self._open and self._open[0], self.state[b"UIDVALIDITY"]
        keys = self._headers.rewritten(criteria, folder, uids, self.header_fields)
        return self._search(*keys) if uids else []

    def header_fields(self, uids: Sequence[int], names: str) -> dict[int, bytes]:
        """The lines of each message's header that have these names, which spaces separate."""
        fetched = self.fetch(uids, f"BODY.PEEK[HEADER.FIELDS ({names})]")
        return {
            uid: value
            for uid, data in fetched.items()
            for key, value in data.items()
            if key.startswith(b"BODY")
        }

    def _search(self, *criteria: bytes) -> list[int]:
        charset = None if all(word.isascii() for word in criteria) else "UTF-8"
        return sorted(self.client.search([*criteria, b"UNDELETED"], charset))

    def fetch(self, uids: Sequence[int], *items: str) -> dict[int, dict[bytes, Any]]:
        found = {}
        for start in range(0, len(uids), CHUNK):
            found.update(self.client.fetch(uids[start : start + CHUNK], list(items)))
        # A message that another program is removing can come back with only its flags.
        wanted = items[-1].replace(".PEEK", "").encode().split(b" ")[0]
        return {
            uid: data
            for uid, data in found.items()
            if any(key.startswith(wanted) and value is not None for key, value in data.items())
        }

    def append(self, folder: ImapFolder, raw: bytes, *flags: bytes) -> bytes:
        self._open = None
        return bytes(self.client.append(folder.name, raw, flags))

    def move(self, uids: Sequence[int], target: ImapFolder) -> None:
        if self.client.has_capability("MOVE"):
            self.client.move(uids, target.name)
        else:
            self.client.copy(uids, target.name)
            self.remove(uids)

    def remove(self, uids: Sequence[int]) -> None:
        """Deletes only these. A plain EXPUNGE would also destroy what other programs flagged."""
        if uids:
            self.client.add_flags(uids, [rb"\Deleted"], silent=True)
            if self.client.has_capability("UIDPLUS"):
                self.client.uid_expunge(uids)
