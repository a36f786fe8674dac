"""Reads Google's contacts: first the saved ones, then others whom the person has written to."""

from typing import Any

from gofer.services.features.mail.gmail.api import GmailApi, gather_or_cancel
from gofer.services.features.mail.mailbox import Contact

BASE = "https://people.googleapis.com/v1"
FIELDS = "names,emailAddresses"


class GoogleContacts:
    def __init__(self, api: GmailApi) -> None:
        self._api = api
        self._warm = False

    async def find(self, query: str | None, limit: int) -> list[Contact]:
        found: dict[str, Contact] = {}
        for person in await (self._search(query) if query else self._list(limit)):
            name = (person.get("names") or [{}])[0].get("displayName", "")
            for entry in person.get("emailAddresses") or []:
                if address := entry.get("value"):
                    found.setdefault(address.lower(), Contact(name, address))
        return list(found.values())[:limit]

    async def _list(self, limit: int) -> list[Any]:
        # Ask for a full page, since many saved contacts have no address.
        saved = await self._api.get(
            f"{BASE}/people/me/connections", personFields=FIELDS, pageSize=1000
        )
        others = await self._api.get(
            f"{BASE}/otherContacts", readMask=FIELDS, pageSize=min(limit, 1000)
        )
        return [*saved.get("connections", []), *others.get("otherContacts", [])]

    async def _search(self, query: str) -> list[Any]:
        if query and not self._warm:  # Google's index is stale until it has had an empty query
            await self._search("")
            self._warm = True
        answers = await gather_or_cancel(
            self._api.get(f"{BASE}/{path}", query=query, readMask=FIELDS, pageSize=30)
            for path in ("people:searchContacts", "otherContacts:search")
        )
        return [result["person"] for answer in answers for result in answer.get("results", [])]
