"""OpenAPI sources called from scripts, against real servers."""

import base64
import json
from typing import Annotated

import pytest
from fastapi import FastAPI, Form, Header, HTTPException, Query, Response, UploadFile
from pydantic import BaseModel

from gofer.services.base.errors import GoferError
from gofer.services.base.storage import new_id
from gofer.services.core.toolbox import Caller, rules
from tests.descriptions import Recorder, add, failure
from tests.harness import eventually, served

BIG = 9007199254740993


class Note(BaseModel):
    text: str
    due: str | None = None


@pytest.fixture
async def notes():
    app = FastAPI(servers=[{"url": "/"}])
    app.state.done = done = []

    @app.get("/notes", operation_id="listNotes")
    def list_notes(tag: Annotated[list[str], Query()], x_trace: Annotated[str, Header()] = ""):
        return {"id": BIG, "tags": tag, "trace": x_trace}

    @app.get("/notes/{id}", operation_id="getNote")
    def get_note(id: str):
        raise HTTPException(404, f"No note {id}. " + "x" * 5000)

    @app.get("/notes/{id}/reset")
    def reset(id: str):
        done.append("reset")

    @app.put("/notes/{id}", operation_id="putNote")
    def put_note(id: int, note: Note) -> Note:
        return note

    @app.delete("/notes/{id}", operation_id="deleteNote", status_code=204)
    def delete_note(id: int):
        done.append(id)

    @app.post("/form", operation_id="form")
    def form(name: Annotated[str, Form()], likes: Annotated[list[str], Form()]):
        return [name, likes]

    @app.post("/files", operation_id="upload")
    async def upload(files: list[UploadFile], title: Annotated[str, Form()]):
        return [title, *[[f.filename, f.content_type, list(await f.read())] for f in files]]

    @app.get("/raw", operation_id="raw")
    def raw(data: str, media: str):
        return Response(base64.b64decode(data), media_type=media)

    async with served(app) as app.state.url:
        yield app.state


@pytest.fixture
async def recorder():
    found = Recorder()
    async with served(found) as found.url:
        yield found


async def test_a_fastapi_app_is_called_through_its_own_description(assistant, notes):
    await add(assistant, "openapi", f"{notes.url}/openapi.json")
    listed, put, form, upload = await assistant.run("""return [
        await tools.src.listNotes({ tag: ["a&b", "é"], "x-trace": "t" }),
        await tools.src.putNote({ id: 7, body: { text: "Hi 🙂", due: null } }),
        await tools.src.form({ body: { name: "A & B", likes: ["x", "y"] } }),
        await tools.src.upload({ body: { title: "T", files: [
            { base64: "AP8=", name: "a.png" },
            { text: "hi", name: 'b"\\n', type: "text/csv" }] } }),
    ]""")
    assert listed == {"id": BIG, "tags": ["a&b", "é"], "trace": "t"}
    assert (put, form) == ({"text": "Hi 🙂", "due": None}, ["A & B", ["x", "y"]])
    assert upload == ["T", ["a.png", "image/png", [0, 255]], ["b%22%0A", "text/csv", [104, 105]]]

    code, message = await failure(assistant, "tools.src.getNote({ id: '5' })")
    assert code == "http_404" and "No note 5" in message and len(message) < 800

    for data, media, expected in [
        (b'{"a": NaN, "b": 1e999}', "application/json", {"a": None, "b": None}),
        (b'{"a": ', "application/json", {"text": '{"a": ', "type": "application/json"}),
        (b"\x00\xff", "image/png", {"base64": "AP8=", "type": "image/png"}),
    ]:
        given = json.dumps({"data": base64.b64encode(data).decode(), "media": media})
        assert await assistant.run(f"return await tools.src.raw({given})") == expected


async def test_no_value_changes_which_endpoint_is_called(assistant, notes):
    await add(assistant, "openapi", f"{notes.url}/openapi.json")
    for value in ["..", ".", "", "../raw", "1/reset", "1/reset/"]:
        code, message = await failure(assistant, f"tools.src.getNote({{ id: '{value}' }})")
        assert code == "invalid_arguments" and "id" in message
    for value in ["a?b=c", "a#b", "%2e%2e"]:
        _, message = await failure(assistant, f"tools.src.getNote({{ id: '{value}' }})")
        assert f"No note {value}." in message
    call = "tools.src.listNotes({ tag: ['a'], 'x-trace': 'a\\r\\nHost: b' })"
    assert (await failure(assistant, call))[0] == "invalid_arguments"
    assert notes.done == []


async def test_a_large_id_is_exact_on_the_card_and_in_the_request(assistant, notes):
    await assistant.container.sources.add(
        assistant.store, "openapi", "src", f"{notes.url}/openapi.json", {}
    )
    [hit] = await assistant.run("return await tools.search({ query: 'src deleteNote', limit: 1 })")
    assert "id: number | bigint" in hit["signature"] and "2^53" in hit["signature"]
    code = "const { id } = await tools.src.listNotes({ tag: ['a'] })\n"
    code += "await tools.src.deleteNote({ id })"
    await assistant.container.scripts.run(Caller(assistant.store, new_id(), "command"), code)
    [card] = await eventually(assistant.cards)
    assert card["arguments"] == {"id": BIG} and notes.done == []

    await assistant.store.write(rules.store, "allow", "src.*", None, {})
    await assistant.run(code)
    assert notes.done == [BIG]


async def test_a_relative_server_needs_an_address_to_be_relative_to(assistant, recorder, tmp_path):
    paths = {"/notes": {"get": {"operationId": "notes"}}}
    document = {"openapi": "3.0.0", "servers": [{"url": "/v2"}], "paths": paths}
    (file := tmp_path / "api.json").write_text(json.dumps(document))
    with pytest.raises(GoferError, match=r"base URL is needed.*--base-url"):
        await add(assistant, "openapi", file)

    recorder.answers["/docs/openapi.json"] = document
    await add(assistant, "openapi", f"{recorder.url}/docs/openapi.json")
    await assistant.run("await tools.src.notes()")
    assert recorder.seen[-1].line == "GET /v2/notes"


STYLES = [
    ("path", "simple", False, "/a,b%2Fc", "/k,1,l,2"),
    ("path", "simple", True, "/a,b%2Fc", "/k=1,l=2"),
    ("path", "label", False, "/.a,b%2Fc", "/.k,1,l,2"),
    ("path", "label", True, "/.a.b%2Fc", "/.k=1.l=2"),
    ("path", "matrix", False, "/;v=a,b%2Fc", "/;v=k,1,l,2"),
    ("path", "matrix", True, "/;v=a;v=b%2Fc", "/;k=1;l=2"),
    ("query", "form", False, "?v=a,b%2Fc", "?v=k,1,l,2"),
    ("query", "form", True, "?v=a&v=b%2Fc", "?k=1&l=2"),
    ("query", "spaceDelimited", False, "?v=a%20b%2Fc", "?v=k%201%20l%202"),
    ("query", "pipeDelimited", False, "?v=a%7Cb%2Fc", "?v=k%7C1%7Cl%7C2"),
    ("query", "deepObject", True, "?v%5B0%5D=a&v%5B1%5D=b%2Fc", "?v%5Bk%5D=1&v%5Bl%5D=2"),
]


async def test_each_style_is_written_as_the_specification_shows(assistant, recorder):
    paths, expected = {}, []
    for n, (place, style, explode, *targets) in enumerate(STYLES):
        parameter = {"name": "v", "in": place, "style": style, "explode": explode}
        path = f"/{n}/{{v}}" if place == "path" else f"/{n}"
        paths[path] = {"get": {"operationId": f"op{n}", "parameters": [parameter]}}
        expected += [f"GET /{n}{target}" for target in targets]
    recorder.answers["/api"] = {"openapi": "3.1.0", "paths": paths}
    await add(assistant, "openapi", f"{recorder.url}/api")
    await assistant.run(f"""for (let n = 0; n < {len(STYLES)}; n++)
        for (const v of [["a", "b/c"], {{ k: 1, l: 2 }}]) await tools.src["op" + n]({{ v }})""")
    assert [one.line for one in recorder.seen[1:]] == expected


SPLIT = {
    "api.yaml": """
openapi: 3.0.3
paths:
  /pets/{id}: {$ref: "parts/pets.yaml#/~1pets~1%7Bid%7D"}
  /broken: {get: {parameters: [$ref: "missing.yaml"]}}
""",
    "parts/pets.yaml": """
/pets/{id}:
  parameters:
    - {name: id, in: path, schema: {type: integer}}
    - {name: id, in: query, content: {application/json: {schema: {type: object}}}}
    - {name: body, in: cookie}
    - {name: Authorization, in: header, required: true}
  put:
    requestBody: {content: {application/json: {schema: {$ref: pet.json}}}}
  post:
    requestBody: {content: {image/png: {}}}
""",
    "parts/pet.json": """{"required": ["id", "name"], "properties": {
\t"id": {"readOnly": true}, "name": {"type": "string"}, "mother": {"$ref": "#"}}}""",
}


async def test_a_description_in_several_files_loses_only_what_is_broken(
    assistant, recorder, tmp_path
):
    (tmp_path / "parts").mkdir()
    for name, text in SPLIT.items():
        (tmp_path / name).write_text(text)
    source = await add(assistant, "openapi", tmp_path / "api.yaml", base_url=recorder.url)
    [warning] = source.about["warnings"]
    assert "GET /broken" in warning and "missing.yaml" in warning

    await assistant.run("""
        await tools.src.putPetsById({ id: 1, id_query: { a: 1 }, body_cookie: "x;y",
            body: { name: "Rex", mother: { name: "Bo" } } })
        await tools.src.postPetsById({ id: 1, body: { base64: "AP8" } })""")
    put, post = recorder.seen
    assert (put.line, put.headers["cookie"]) == ("PUT /pets/1?id=%7B%22a%22%3A1%7D", "body=x%3By")
    assert (post.headers["content-type"], post.body) == ("image/png", b"\x00\xff")
    call = "tools.src.putPetsById({ id: 1, body: { name: 'Rex', mother: { name: 3 } } })"
    assert "mother.name" in (await failure(assistant, call))[1]
