"""Another person on the same Gofer, with all that the harness can do."""

from copy import copy

import httpx2

from tests.harness import PATIENCE


async def join(assistant, name, role="member", workspaces=None):
    invited = await assistant.post("/people", name=name, role=role)
    if workspaces:
        (
            await assistant.http.patch(f"/people/{invited['id']}", json={"workspaces": workspaces})
        ).raise_for_status()
    person = copy(assistant)
    person.id, person.store = invited["id"], assistant.store.db.of(invited["id"])
    client = httpx2.AsyncClient(base_url=assistant.http.base_url, timeout=PATIENCE, verify=False)
    person.http = await assistant.running.enter_async_context(client)
    await person.post("/session", token=invited["token"])
    return person
