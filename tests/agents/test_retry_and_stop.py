"""A turn that fails or hangs is no dead end."""

import asyncio
import io

import pytest
from PIL import Image

from tests.fakes.model import GOFER, Stream, after, ask, refuse, relay, say, script
from tests.harness import eventually

LONG = " ".join(f"word{n}" for n in range(1500))


async def retry(assistant, error):
    return await assistant.http.post(f"/chat/retry/{error['id']}")


@pytest.mark.parametrize(
    "failure",
    [refuse(401, "No"), refuse(429, "Slow"), refuse(500, "Oops"), Stream([{"content": "A"}], None)],
    ids=["401", "429", "500", "cut"],
)
async def test_retry_sends_the_whole_message_with_its_picture_once(assistant, model, failure):
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "PNG")
    file = await assistant.http.post("/files?name=a.png", content=picture.getvalue())
    model.otherwise = failure
    message = {"role": "user", "content": LONG}
    await assistant.post("/chat/send", messages=[message], attachments=[file.json()["id"]])
    await assistant.settled()
    [error] = await assistant.messages("error")
    assert (error["retried"], "unanswered" in error) == (False, False)

    model.otherwise = None
    model.gofer(say("A square."))
    await assistant.restart()
    await asyncio.gather(retry(assistant, error), retry(assistant, error))
    await assistant.settled()
    await retry(assistant, error)
    await assistant.settled()

    asked = model.requests[-1]
    assert (LONG in asked.text, "data:image/jpeg" in asked.text) == (True, True)
    assert (await assistant.said("reply"), await assistant.said("message")) == (
        ["A square."],
        [LONG],
    )
    assert (await assistant.messages("error"))[0]["retried"]


async def test_a_typed_try_again_is_a_retry_only_straight_after_a_failure(assistant, model):
    model.gofer(refuse(401, "No"), refuse(401, "No"), say("Here."), say("Again?"))
    await assistant.hears(LONG)
    await assistant.hears("Try again.")
    assert await assistant.hears("retry") == ["Here."]
    assert [entry.text for entry in model.requests[-1].new()] == [LONG]
    assert await assistant.hears("try again") == ["Again?"]


async def test_retrying_a_report_words_the_results_and_does_no_work_again(assistant, model):
    model.gofer(say("", ask("Sums", "Add")), refuse(401, "No"), relay)
    model.agent("Sums", script("finalAnswer('42')"))
    await assistant.hears("Add")
    [error] = await assistant.messages("error")
    assert "Sums reported: 42" in error["content"]
    await retry(assistant, error)
    await assistant.settled()
    [reply] = await assistant.messages("reply")
    assert (reply["content"], reply["agents"], len(model.of("Sums"))) == ("42", ["Sums"], 1)


async def test_only_an_error_can_be_retried(assistant, model):
    model.gofer(say("Hi"))
    await assistant.hears("Hello")
    assert (await retry(assistant, (await assistant.messages("reply"))[0])).status_code == 404


async def test_stop_ends_a_hanging_turn_and_later_messages_go_on(assistant, model):
    model.gofer(after(asyncio.Event(), say("", ask("Never", "Run"))), say("Second"), say("First"))
    await assistant.send("One")
    await eventually(lambda: model.of(GOFER))
    await assistant.send("Two")
    await assistant.post("/chat/stop")
    await assistant.settled()
    [stopped] = await assistant.messages("error")
    assert (stopped["cause"], await assistant.said("reply")) == ("stopped", ["Second"])

    await assistant.post("/chat/stop")  # Nothing is under way.
    await retry(assistant, stopped)
    await assistant.settled()
    assert await assistant.said("reply") == ["Second", "First"]
    assert await assistant.rows("runs") == []
