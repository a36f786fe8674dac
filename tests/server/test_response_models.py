from gofer.services.core.chat import conversation

JSON = "application/json"


async def operations(assistant):
    document = await assistant.get("/openapi.json")
    found = {
        f"{method.upper()} {path}": operation["responses"]
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }
    return found, document["components"]["schemas"]


def is_model(schema, schemas):
    if "anyOf" in schema:
        return all(is_model(one, schemas) for one in schema["anyOf"])
    return "properties" in schemas.get(schema.get("$ref", "").rpartition("/")[2], {})


async def test_every_route_says_what_it_answers(assistant):
    routes, schemas = await operations(assistant)
    undescribed = []
    for route, responses in routes.items():
        [(status, answer)] = [item for item in responses.items() if item[0].startswith("2")]
        content = answer.get("content", {})
        if JSON in content:
            is_described = is_model(content[JSON]["schema"], schemas)
        else:
            is_described = bool(content) or status == "204"
        if not is_described or not is_model(
            responses["default"]["content"][JSON]["schema"], schemas
        ):
            undescribed.append(route)
    assert len(routes) > 100
    assert undescribed == []


async def test_a_stored_key_that_no_model_declares_is_still_sent_and_is_reported(
    assistant, misfits
):
    await assistant.store.write(conversation.show, "note", "Hello.", colour="green")

    [message] = (await assistant.get("/chat/history"))["messages"]

    assert (message["content"], message["colour"]) == ("Hello.", "green")
    event, answer = misfits
    assert "colour" in event
    assert "colour" in answer
    assert "green" not in answer  # A log holds nothing that a person wrote.
    misfits.clear()
