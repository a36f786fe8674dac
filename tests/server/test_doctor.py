"""The doctor says ok only for a set-up that works, and its report holds nothing private."""

import pytest

from gofer.services.base.errors import GoferError
from tests.fakes.model import BACKGROUND, CHECK, KEY, refuse, say
from tests.mail import ME
from tests.people import join


async def failures(person):
    findings = (await person.post("/doctor"))["findings"]
    return [f"{one['name']}: {one['detail']}" for one in findings if not one["ok"]]


@pytest.mark.settings(execution_model="fake", background_model="cheap")
@pytest.mark.settings(vision_model="seer", fallback_model="spare")
async def test_each_model_calls_a_tool_and_takes_its_result(assistant, model):
    assert await failures(assistant) == []
    for name in ("fake", "cheap", "seer", "spare"):
        first, second = (request for request in model.of(CHECK) if request["model"] == name)
        assert first["stream"] and second.results
        assert ("image_url" in first.text) == (name == "seer")
    assert {row.chore for row in await assistant.rows("model_calls")} == {"check"}


@pytest.mark.settings(background_model="cheap", fallback_model="spare")
async def test_a_broken_model_is_named_and_the_fallback_does_not_hide_it(assistant, model):
    passes = model.answer_check
    gone = refuse(404, "The model does not exist")
    model.answer_check = lambda request: gone if request["model"] == "cheap" else passes(request)
    [failure] = await failures(assistant)
    assert failure.startswith("Model: cheap, for background work: The server has no model")
    assert "such as fake, other" in failure


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda request: say("Ready!"), "did not call the tool"),
        (lambda request: refuse(400, "Tools are not supported"), "Tools are not supported"),
        (lambda request: refuse(402, "Insufficient credits"), "out of credit"),
        (lambda request: refuse(503, "Down"), "not answering"),
    ],
)
@pytest.mark.settings(execution_model="fake")
async def test_a_server_that_lists_its_models_but_cannot_chat_fails(assistant, model, answer, said):
    model.answer_check = answer
    [failure] = await failures(assistant)
    assert said in failure


async def test_a_cap_that_stops_the_chat_fails_and_spends_no_more(assistant, model):
    await assistant.http.put("/spending/caps", json={"daily": 0})
    [failure] = await failures(assistant)
    assert ("daily cap" in failure, model.requests) == (True, [])


async def test_a_draft_is_made_and_deleted_and_nothing_is_sent(assistant, mailbox, monkeypatch):
    [account] = await assistant.container.accounts.all(assistant.store)
    async with assistant.container.accounts.opened(assistant.store, account) as opened:
        kind, saved = type(opened), []
    save = kind.save_draft
    monkeypatch.setattr(kind, "save_draft", lambda *given: saved.append(given) or save(*given))
    assert await failures(assistant) == []
    assert (len(saved), await mailbox.drafts(), mailbox.sent) == (1, [], [])

    async def read_only(*_):
        raise GoferError("mail_refused", "The mailbox is over its quota.")

    monkeypatch.setattr(kind, "save_draft", read_only)
    assert await failures(assistant) == [f"Mail: {ME}: The mailbox is over its quota."]


@pytest.mark.parametrize("provider", ["imap"])
@pytest.mark.settings(interaction_model="/home/quokka/own.gguf", background_model="gpt-4o-mini")
async def test_the_report_holds_nothing_private(assistant, model, mailbox, home):
    model.answer_check = lambda request: refuse(400, "Quokka Ltd may not use this")
    report = (await assistant.post("/doctor"))["report"]
    for private in ("quokka", KEY, ME, "app-password", "127.0.0.1", str(home), "test-token"):
        assert private not in report.lower()
    for useful in (
        "Python 3",
        "GOFER_IMAP_URL",
        "gpt-4o-mini",
        "model_refused",
        "Mail (configured): ok",
    ):
        assert useful in report


async def test_a_member_checks_their_own_and_learns_no_path(assistant, home):
    answer = await (await join(assistant, "Ana")).post("/doctor")
    assert all(finding["ok"] for finding in answer["findings"])
    assert str(home) not in str(answer)
    assert "GOFER_IMAP_URL" not in str(answer["findings"])


@pytest.mark.settings(execution_model="fake", background_model="cheap")
async def test_the_model_for_background_work_needs_no_tools(assistant, model):
    passes = model.answer_check
    no_tools = refuse(400, "cheap does not support tools")
    model.answer_check = lambda asked: no_tools if asked["model"] == "cheap" else passes(asked)
    model.agent(BACKGROUND, say("Ready"))
    assert await failures(assistant) == []
