import io
import json
import logging

import httpx2
import pytest
import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families

from gofer import Gofer
from gofer.server.http.app import create_app
from gofer.server.ops import logs
from tests.fakes.model import refuse
from tests.harness import served
from tests.people import join

PHRASE = "quokka"


@pytest.fixture
def logged(caplog):
    """As `configure` has it, but with every library at its most talkative."""
    caplog.set_level(logging.DEBUG)
    handler = logging.StreamHandler(stream := io.StringIO())
    handler.setFormatter(logs.LineFormatter(as_json=True))
    logging.getLogger().addHandler(handler)
    yield lambda: [json.loads(line) for line in stream.getvalue().splitlines()]
    logging.getLogger().removeHandler(handler)


async def samples(http):
    text = (await http.get("/metrics")).raise_for_status().text
    assert PHRASE not in text
    found = (s for family in text_string_to_metric_families(text) for s in family.samples)
    return {(s.name.removeprefix("gofer_"), *s.labels.values()): s.value for s in found}


async def test_logs_and_metrics_tell_of_a_crash_and_hold_no_text(assistant, model, logged):
    async def crash(text: str) -> None:
        """Fails, quoting its argument."""
        try:
            int(text)
        except ValueError as error:
            raise sa.exc.IntegrityError("INSERT", [text], error) from error

    Gofer.over(assistant.container, "owner").add_tools(PHRASE[:2], crash)
    await assistant.post("/policies", action="allow", tool="qu.*")
    before = await samples(assistant.http)
    model.gofer(refuse(500, f"Cannot read {PHRASE}"))
    model.delegates(
        f"await tools.qu.crash({{ text: '{PHRASE}' }}).catch(() => 0); finalAnswer('{PHRASE}')",
        PHRASE,
    )
    await assistant.hears(PHRASE)
    await assistant.http.get(f"/skills/{PHRASE}")
    await assistant.http.request(PHRASE, f"/{PHRASE}")

    lines = logged()
    assert PHRASE not in json.dumps(lines)
    [crashed] = (line for line in lines if "IntegrityError" in line.get("exception", ""))
    assert "in crash" in crashed["exception"] and "ValueError" in crashed["exception"]
    ended = [line for line in lines if line["message"] == "A job ended"]
    [run] = (line for line in ended if line["workflow"] == "run")
    assert (run["run"], run["turn"], run["outcome"]) == (crashed["run"], crashed["turn"], "done")
    assert run["turn"] in [line["turn"] for line in ended if line["workflow"] == "turn"]

    after = await samples(assistant.http)
    grown = {name: value - before.get(name, 0) for name, value in after.items()}
    assert grown["job_seconds_count", "done", "run"] == 1
    assert grown["model_calls_total", "model_unavailable"] == 1
    assert grown["model_tokens_total", "input"] > 0
    assert grown["tool_calls_total", "send", "error"] == 1
    assert grown["script_seconds_count", "typescript", "done"] == 1
    assert grown["http_request_seconds_count", "GET", "/skills/{skill_id}", "404"] == 1
    assert (after["nodes",], after["queue_depth", "work"]) == (1, 0)


async def test_only_admins_and_their_metrics_tokens_see_metrics(assistant):
    async def status(http, person, right, path="/metrics"):
        token = (await person.post("/tokens", name="Prometheus", rights=[right]))["token"]
        headers = {"Authorization": f"Bearer {token}", "Host": "gofer"}
        return (await http.get(path, headers=headers)).status_code

    member = await join(assistant, "Ana")
    assistant.container.role = "worker"
    async with (
        served(create_app(assistant.container, None)) as url,
        httpx2.AsyncClient(base_url=f"{url}/api/v1") as worker,
    ):
        assert (await worker.get("/metrics")).status_code == 401
        assert (await worker.get("/ready")).status_code == 200
        for http in (assistant.http, worker):
            assert await status(http, assistant, "metrics") == 200
            assert await status(http, assistant, "read") == 403
            assert await status(http, assistant, "metrics", "/chat/history") == 403
            assert await status(http, member, "metrics") == 403
    assert (await member.http.get("/executors")).status_code == 403


async def test_it_is_alive_but_not_ready_without_its_database(assistant, monkeypatch):
    async def probe(path):
        async with httpx2.AsyncClient(headers={"Host": "10.0.0.7:8001"}) as http:
            return (await http.get(f"{assistant.url}/api/v1/{path}")).status_code

    def unreachable(tx, write):
        raise sa.exc.OperationalError(None, None, Exception("gone"))

    assert await probe("ready") == 200
    with monkeypatch.context() as patched:
        patched.setattr(assistant.container.db.backend, "begin", unreachable)
        assert (await probe("health"), await probe("ready")) == (200, 503)
        assert (await samples(assistant.http))["database_up",] == 0
    assistant.container.db.live.close()
    assert await probe("ready") == 503
