import base64
import json
import os
from datetime import timedelta

import http_ece
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from tests.agents.test_drafts import DRAFT
from tests.harness import served

pytestmark = [pytest.mark.slow, pytest.mark.settings(public_url="https://gofer.example")]


class Service:
    """Stands in for a push service, or for a webhook."""

    def __init__(self):
        self.status, self.bodies = 200, []
        self.app = Starlette(routes=[Route("/{secret}", self._receive, methods=["POST"])])

    @property
    def texts(self):
        return [json.loads(body)["message"] for body in self.bodies[1:]]

    async def _receive(self, request):
        self.headers = request.headers
        if self.status == 200:
            self.bodies.append(await request.body())
        return Response(status_code=self.status)


@pytest.fixture
async def service(assistant):
    assistant.clock.set("2027-07-01T12:00Z")
    fake = Service()
    async with served(fake.app) as fake.url:
        fake.apprise = f"{fake.url.replace('http', 'json')}/s3cret"
        yield fake


async def remind(assistant, time):
    await assistant.tool("triggers.create", payload="Stretch", startTime=time)
    await assistant.at(f"{time}Z")
    await assistant.at(assistant.clock())


async def test_a_push_can_be_read_only_by_the_browser_and_links_to_the_reminder(assistant, service):
    key, auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
    point = key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    keys = {"p256dh": point, "auth": auth}
    keys = {name: base64.urlsafe_b64encode(data).decode() for name, data in keys.items()}
    await assistant.post(
        "/notifications/push", name="Phone", endpoint=f"{service.url}/x", keys=keys
    )
    await remind(assistant, "2027-07-01T13:00")

    note = json.loads(http_ece.decrypt(service.bodies[1], private_key=key, auth_secret=auth))
    [reminder] = await assistant.messages("reminder")
    assert (note["body"], note["link"]) == (
        "Stretch",
        f"https://gofer.example/#/?message={reminder['id']}",
    )
    assert (await assistant.get("/notifications"))["push_key"] in service.headers["authorization"]


async def test_a_failed_delivery_is_shown_and_retried_across_a_restart(assistant, service):
    await assistant.post("/notifications/apprise", url=service.apprise)
    service.status = 500
    await remind(assistant, "2027-07-01T13:00")
    shown = await assistant.get("/notifications")
    assert "try again" in shown["channels"][0]["problem"]
    assert "s3cret" not in json.dumps(shown)

    service.status = 200
    await assistant.restart()
    await assistant.at("2027-07-01T13:02Z")
    assert [text.split()[0] for text in service.texts] == ["Stretch"]
    assert (await assistant.get("/notifications"))["channels"][0]["problem"] is None


async def test_quiet_hours_hold_back_all_but_a_reminder_set_for_them(assistant, service):
    await assistant.post("/notifications/apprise", url=service.apprise)
    await assistant.http.put("/notifications/quiet-hours", json={"start": "22:00", "end": "07:00"})
    await assistant.tool(
        "triggers.create", kind="script", payload="null.x", startTime="2027-07-01T23:00"
    )
    await remind(assistant, "2027-07-01T23:00")
    await assistant.at("2027-07-02T06:59Z")
    assert len(service.texts) == 1
    await assistant.at("2027-07-02T07:00Z")
    assert "failed" in service.texts[1]


async def test_a_url_that_does_not_work_is_not_kept(assistant):
    response = await assistant.http.post("/notifications/apprise", json={"url": "nonsense"})
    assert "not an apprise URL" in response.json()["error"]
    assert (await assistant.get("/notifications"))["channels"] == []


@pytest.mark.parametrize("provider", ["imap"])
@pytest.mark.parametrize("looking", [False, True], ids=["left the tab", "went offline"])
async def test_a_draft_is_announced_exactly_once(assistant, model, mailbox, service, looking):
    await assistant.post("/notifications/apprise", url=service.apprise)
    await assistant.post("/presence", looking=looking)
    model.delegates(f"{DRAFT} finalAnswer('It is ready.')")
    await assistant.hears("Tell Ana")
    await assistant.at(assistant.clock())
    await assistant.at(assistant.clock() + timedelta(seconds=20))
    assert [text.split()[:2] for text in service.texts] == [["Draft", "“Late”"]]
    assert await assistant.rows("deliveries", status="waiting") == []


async def test_what_a_page_in_view_has_shown_is_not_announced(assistant, model, service):
    await assistant.post("/notifications/apprise", url=service.apprise)
    await assistant.post("/presence", looking=True)
    for result in ("Seen", "Unseen"):
        model.delegates(f"finalAnswer('{result}')")
        await assistant.hears("Go")
    await assistant.post(
        "/presence", looking=True, seen=(await assistant.messages("reply"))[0]["id"]
    )
    await assistant.at(assistant.clock() + timedelta(seconds=20))
    assert [text.split()[0] for text in service.texts] == ["Unseen"]
