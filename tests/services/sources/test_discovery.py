import email
import json

import pytest
from starlette.responses import Response

from tests.descriptions import Recorder, add, discovery_documents, failure
from tests.harness import served


@pytest.fixture
async def google():
    found = Recorder()
    async with served(found) as found.url:
        yield found


def document(name):
    return next(file for file in discovery_documents() if file.stem == name)


async def test_methods_are_nested_by_resource(assistant, google):
    await add(assistant, "discovery", document("gmail.v1"), base_url=google.url)
    await assistant.run(
        "await tools.src.users.messages.list({ userId: 'me', labelIds: ['A', 'B'] })"
    )
    assert google.seen[0].line == "GET /gmail/v1/users/me/messages?labelIds=A&labelIds=B"


async def test_a_resource_name_keeps_its_slashes_and_its_place(assistant, google):
    await add(assistant, "discovery", document("pubsub.v1"), base_url=google.url)
    await assistant.run("await tools.src.projects.topics.get({ topic: 'projects/p/topics/a:b?' })")
    for topic in ["projects/../topics/t", "projects/p/topics/t/snapshots"]:
        call = f"tools.src.projects.topics.get({{ topic: '{topic}' }})"
        assert (await failure(assistant, call))[0] == "invalid_arguments"
    assert [one.line for one in google.seen] == ["GET /v1/projects/p/topics/a%3Ab%3F"]


async def test_media_goes_up_and_comes_down(assistant, google):
    google.answers["/drive/v3/files/1"] = Response(b"[1]", media_type="application/json")
    await add(assistant, "discovery", document("drive.v3"), base_url=f"{google.url}/drive/v3")
    downloaded = await assistant.run("""
        await tools.src.files.create({ media: { base64: "AP8=", type: "image/png" } })
        await tools.src.files.create({ body: { name: "a" }, media: { text: "hi" } })
        return await tools.src.files.get({ fileId: "1", alt: "media" })""")
    assert downloaded == {"text": "[1]", "type": "application/json"}
    simple, both, _ = google.seen
    assert (simple.line, simple.body) == ("POST /upload/drive/v3/files?uploadType=media", b"\0\xff")
    assert both.line == "POST /upload/drive/v3/files?uploadType=multipart"
    head = f"Content-Type: {both.headers['content-type']}\r\n\r\n".encode()
    about, media = email.message_from_bytes(head + both.body).get_payload()
    assert (json.loads(about.get_payload()), media.get_payload()) == ({"name": "a"}, "hi")
