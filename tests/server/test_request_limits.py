"""A wrong request is refused at a small cost, and a large valid one still works."""

import json
import re
import tracemalloc

import pytest
from pydantic import BaseModel, ValidationError

from gofer.services.base.validation import validated
from tests.fakes.model import say

JSON = {"Content-Type": "application/json"}


def items(item, count=150_000):
    return f"[{','.join([item] * count)}]"


UNKNOWN = json.dumps({f"f{n}": 1 for n in range(30_000)})
WRONG = {
    "empty messages": ("/chat/send", f'{{"messages":{items("{}", 200_000)}}}', 422),
    "wrong at the end": ("/chat/send", f'{{"messages":[],"seen":{items("0")}}}', 422),
    "a table": ("/execute", f'{{"code":"1","env":{UNKNOWN}}}', 422),
    "recipients": ("/tokens", f'{{"name":"a","rights":{items("0")}}}', 422),
    "a plan": ("/plans", f'{{"steps":{items("{}")}}}', 400),
    "many values": ("/sources", f'{{"kind":{items("[]", 2_000_000)}}}', 413),
    "deep": ("/chat/send", "[" * 100_000 + "]" * 100_000, 400),
    "a long number": ("/chat/send", f'{{"messages":[],"x":{"9" * 1_000_000}}}', 400),
    "an endless number": ("/execute", '{"code":"1","timeout":1e999}', 400),
}


@pytest.mark.parametrize("case", WRONG)
async def test_a_wrong_request_is_refused_cheaply(assistant, case):
    path, body, status = WRONG[case]
    await assistant.http.post(path, content="{}", headers=JSON)  # A route is built on first use.
    tracemalloc.start()
    try:
        answer = await assistant.http.post(path, content=body, headers=JSON)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (answer.status_code, answer.json()["ok"]) == (status, False)
    assert peak < 50_000_000
    assert len(answer.text) < 2000


def test_validation_stops_at_the_first_wrong_item_inside_a_model():
    """This rests on an argument that pydantic does not document, so an upgrade may break it."""

    class Inner(BaseModel):
        numbers: list[int]

    class Outer(BaseModel):
        inner: Inner

    assert validated(Outer, {"inner": {"numbers": ["1"]}}) == Outer(inner=Inner(numbers=[1]))
    with pytest.raises(ValidationError) as refusal:
        validated(Outer, {"inner": {"numbers": ["a", "b", "c"]}})
    assert refusal.value.error_count() == 1


async def test_a_long_history_and_text_full_of_punctuation_are_taken(assistant, model):
    model.gofer(say("Hello"))
    old = {"role": "assistant", "content": '\\"[[[{,,,,,,,,,,,,,,, 1e999 NaN\\'}
    await assistant.post(
        "/chat/send", messages=[old] * 40_000 + [{"role": "user", "content": "Hi"}]
    )
    await assistant.settled()
    assert await assistant.said() == ["Hello"]


async def test_an_uploaded_json_file_is_not_taken_for_a_request(assistant):
    answer = await assistant.http.post("/files?name=a.json", content="[" * 500, headers=JSON)
    assert answer.status_code == 201


async def test_no_route_fails_on_a_huge_number_in_its_address(assistant):
    tried = 0
    for path, methods in (await assistant.get("/openapi.json"))["paths"].items():
        for method, operation in methods.items():
            numbers = [p for p in operation.get("parameters", []) if "integer" in str(p["schema"])]
            for name in [parameter["name"] for parameter in numbers]:
                huge = "9" * 30
                place = re.sub(r"{.*?}", "1", path.replace(f"{{{name}}}", huge))
                place = place.removeprefix("/api/v1")
                answer = await assistant.http.request(method, place, params={name: huge})
                assert answer.status_code < 500, f"{method} {path}: {name}"
                tried += 1
    assert tried > 10
