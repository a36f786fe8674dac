"""Published descriptions, as they are."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from gofer.services.base.outbound import FetchResult
from gofer.services.core.toolbox import typescript
from gofer.services.extensions.sources import discovery
from gofer.services.extensions.sources.openapi.kind import describe
from tests.descriptions import Recorder, add, discovery_documents, tools_in, type_errors
from tests.harness import served

FOLDER = Path(__file__).parents[4] / "shared/data/openapi"
SAMPLE = ("calendar.v3", "drive.v3", "gmail.v1", "oauth2.v2", "pubsub.v1", "sheets.v4", "tasks.v1")
needs_folder = pytest.mark.skipif(not FOLDER.is_dir(), reason="the descriptions are not here")


def read(file):
    return describe(FetchResult(200, {}, file.read_bytes(), str(file)), None, None)


def check(descriptions, folder):
    tools = [tool for n, one in enumerate(descriptions) for tool in tools_in(f"api{n}", one)]
    for one in descriptions:
        assert one.warnings == []
        inputs = [operation.input for operation in one.operations]
        Draft202012Validator.check_schema({"anyOf": inputs, "$defs": one.definitions})
    assert max(len(typescript.signature(tool)) for tool in tools) <= 4000
    (file := folder / "tools.d.ts").write_text(typescript.declarations(tools))
    assert type_errors(file) == ""
    return tools


@pytest.mark.slow
@needs_folder
def test_every_openapi_description_imports_with_sound_types(tmp_path):
    files = sorted([*FOLDER.glob("*.json"), *FOLDER.glob("*.yaml")])
    assert len(check([read(file) for file in files], tmp_path)) == 389


@pytest.mark.slow
def test_discovery_documents_import_with_sound_types(tmp_path):
    files = [file for file in discovery_documents() if file.stem in SAMPLE]
    assert len(files) == len(SAMPLE)
    check([discovery.describe(file.read_bytes(), None) for file in files], tmp_path)


@needs_folder
def test_slack_asks_for_no_token_and_its_destructive_gets_ask():
    found = read(FOLDER / "slack-web.json")
    assert not any('"token"' in json.dumps(one.input) for one in found.operations)
    assert {"type": "bearer"} in found.schemes
    effects = {one.name: one.effect for one in found.operations}
    assert {effects[name] for name in ("auth_revoke", "apps_uninstall", "oauth_access")} == {"send"}
    reads = [name for name in effects if name.endswith(("_list", "_info", "_history"))]
    assert {effects[name] for name in reads} == {"read"}


@needs_folder
async def test_swagger_bodies_and_collections_are_sent_as_described(assistant):
    server = Recorder()
    async with served(server) as url:
        await add(assistant, "openapi", FOLDER / "petstore.yaml", base_url=f"{url}/v2/")
        await assistant.run("""
            await tools.src.findPetsByStatus({ status: ["sold", "pending"] })
            await tools.src.updatePet({ body: { name: "Rex", photoUrls: [] } })
            await tools.src.updatePetWithForm({ petId: 7, body: { name: "R x" } })
            await tools.src.uploadFile({ petId: 7, body: { file: { text: "hi", name: "a" } } })""")
    found, updated, form, upload = server.seen
    assert found.line == "GET /v2/pet/findByStatus?status=sold&status=pending"
    assert (updated.body, form.body) == (b'{"name":"Rex","photoUrls":[]}', b"name=R+x")
    assert b'name="file"; filename="a"' in upload.body
