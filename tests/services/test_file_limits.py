"""What files may take up, and getting back one that was deleted or replaced."""

import pytest

from gofer.agents.jobs import retention
from tests.fakes.model import ask, relay, say, script

pytestmark = pytest.mark.settings(workspace_mb=1)
READ = "return tools.files.read({ path: 'a.txt' })"
DELETE = "await tools.files.delete({ path: 'a.txt', purpose: 'p' });"


def write(content, path="a.txt"):
    return f"await tools.files.write({{ path: '{path}', content: {content}, purpose: 'p' }});"


async def stored(assistant):
    return sum(len(blob.data) for blob in await assistant.rows("blobs"))


async def undo_last(assistant):
    return await assistant.http.post(f"/undo/{(await assistant.messages('note'))[-1]['undo']}")


@pytest.mark.parametrize("then", [DELETE, ""], ids=["deleted", "replaced"])
async def test_the_quota_counts_what_was_shared(assistant, then):
    share = "await tools.files.share({ path: 'a.txt' });"
    code = f"for (let n = 0; n < 9; n++) {{ {write('`${n}`.repeat(400000)')} {share} {then} }}"
    assert await assistant.run(f"try {{ {code} }} catch (e) {{ return e.code }}") == "quota"
    assert await stored(assistant) == 800_000
    await assistant.http.delete("/chat/history")
    await assistant.run(write("'x'.repeat(500000)", "b.txt"))


async def test_what_is_kept_for_undo_gives_way_to_new_files(assistant):
    for n in range(5):
        await assistant.run(write(f"'{n}'.repeat(400000)") + DELETE)
    assert await stored(assistant) <= 1_000_000
    oldest = (await assistant.messages("note"))[0]
    assert "no longer kept" in (await assistant.http.post(f"/undo/{oldest['undo']}")).text
    assert (await undo_last(assistant)).is_success
    assert (await assistant.run(READ))[:3] == "444"

    await assistant.run(DELETE)
    assistant.clock.advance(days=31)
    await retention.prune(assistant.container.db)
    assert await stored(assistant) == 0


async def test_a_parent_cannot_fill_a_child_past_its_quota(assistant, model):
    def hand_over(name):
        return f"""{write(f"'{name}'.repeat(600000)", name)}
            await tools.agents.delegate({{ name: "Kid", instructions: "Keep", files: ["{name}"] }})
            await tools.files.delete({{ path: "{name}", purpose: "p" }});"""

    model.gofer(say("", ask("Parent", "Go")), relay)
    code = f"try {{ {hand_over('a')} {hand_over('b')} }} catch (e) {{ finalAnswer(e.code) }}"
    model.agent("Parent", script(code))
    model.agent("Parent/Kid", say("Kept"))
    assert await assistant.hears("Go") == ["quota"]


@pytest.mark.parametrize(("change", "verb"), [(DELETE, "deleted"), (write("'new'"), "replaced")])
async def test_deleting_and_replacing_a_file_have_undo(assistant, change, verb):
    await assistant.run(write("'draft'") + write("'old'"))
    await assistant.run(change)
    assert await assistant.said("note") == [f"File {verb}: a.txt"]
    assert (await undo_last(assistant)).is_success
    assert (await assistant.run(READ), await assistant.rows("file_versions")) == ("old", [])


async def test_undo_leaves_a_file_that_has_changed_again(assistant):
    await assistant.run(write("'old'") + DELETE)
    await assistant.run(write("'newer'"))
    assert "has changed again" in (await undo_last(assistant)).text
    assert await assistant.run(READ) == "newer"


async def test_a_task_that_rewrites_its_own_file_leaves_no_notes(assistant):
    given = {"kind": "script", "title": "Count", "payload": write("trigger.due")}
    await assistant.tool(
        "triggers.create", startTime="2099-01-01", recurrenceRule="FREQ=DAILY", **given
    )
    for day in "12":
        await assistant.at(f"2099-01-0{day}T12:00Z")
    assert len(await assistant.rows("file_changes")) == 2
    assert not [note for note in await assistant.said("note") if note.startswith("File")]


async def test_attaching_and_removing_files_never_blocks_uploads(assistant):
    ids = []
    for n in range(55):
        uploaded = await assistant.http.post("/files", params={"name": "a"}, content=str(n))
        ids.append(uploaded.raise_for_status().json()["id"])
    (await assistant.http.delete(f"/files/{ids[-1]}")).raise_for_status()
    assert {row.id for row in await assistant.rows("attachments")} == set(ids[5:-1])
    assert len(await assistant.rows("blobs")) == 49
