"""What is made of a description, before any call."""

import json

import pytest
from jsonschema import Draft202012Validator

from gofer.services.base.errors import GoferError
from gofer.services.base.outbound import FetchResult
from gofer.services.extensions.sources import names
from gofer.services.extensions.sources.openapi.kind import describe
from gofer.services.extensions.sources.openapi.references import MAX_DOCUMENTS

YAML = """
openapi: 3.0
info: {title: Café, version: 1.10}
servers: [{url: "https://example.com/{v}", variables: {v: {default: 1.10}}}]
x-shared: &shared {in: query, required: yes}
paths:
  /a:
    get:
      summary: First
      summary: Second
      parameters:
        - <<: *shared
          name: on
          schema: {type: string, enum: [no, 2020-01-01, 1.10, 007]}
      responses:
        200: {content: {application/json: {schema: {type: boolean}}}}
"""
BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def read(data, others=None):
    data = json.dumps(data).encode() if isinstance(data, dict) else data
    return describe(FetchResult(200, {}, data, "https://example.com/api"), others, None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_yaml_means_what_its_author_meant(encoding):
    found = read(YAML.replace("\n", "\r\n").encode(encoding))
    [one] = found.operations
    assert (found.title, found.base_url) == ("Café", "https://example.com/1.10")
    assert (one.description, one.output) == ("Second", {"type": "boolean"})
    assert one.input["properties"]["on"]["enum"] == ["no", "2020-01-01", "1.10", "007"]
    assert one.input["required"] == ["on"]


REFUSED = {
    "is empty": " \n",
    "HTML page": "<!DOCTYPE html><title>Swagger UI</title>",
    "Postman": '{"info": {"_postman_id": "1"}, "item": []}',
    "kind `graphql`": "type Query {\n  a(b: Int): String\n  c: Int\n}",
    "kind `discovery`": '{"discoveryVersion": "v1", "resources": {}}',
    "aliases": BOMB,
    "nested": "[" * 100_000,
    "levels deep": "a: " + "[" * 201 + "]" * 201,
    "not valid JSON": '{"openapi": "3.0.0", "paths": {',
    "line 2": "openapi: 3\npaths: a: b",
    "no operation": "openapi: 3.1.0\nwebhooks: {}",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_the_wrong_thing_is_refused_by_cause(cause):
    with pytest.raises(GoferError, match=cause):
        read(REFUSED[cause].encode())


def posting(schema, **named):
    body = {"content": {"application/json": {"schema": schema}}}
    return {"openapi": "3.0.0", "paths": {"/": {"post": {"requestBody": body}}}, "x": named}


PET = {"$ref": "#/x/Pet"}
NAMED = {
    "Pet": {"oneOf": [{"$ref": "#/x/Cat"}], "properties": {"id": {"readOnly": True}}},
    "Cat": {"allOf": [PET, {"required": ["id", "purrs"]}]},
    "Closed": {"properties": {"a": {"type": "integer"}}, "additionalProperties": False},
}


@pytest.mark.parametrize(
    ("schema", "right", "wrong"),
    [
        ({"type": "string", "enum": ["a"], "nullable": True}, None, "b"),
        ({"type": "number", "minimum": 1, "exclusiveMinimum": True}, 2, 1),
        ({"type": "string", "pattern": r"^\p{L}+$"}, "é", 1),
        ({"type": "string", "pattern": "^(a+)+$"}, "a" * 50 + "!", 1),
        ({"oneOf": [{"type": "number"}, {"type": "integer"}]}, 1, "1"),
        ({"allOf": [{"$ref": "#/x/Closed"}, {"properties": {"b": {}}}]}, {"b": 1}, {"a": ""}),
        ({"type": "integer", "minimum": 5, "maximum": 1}, 3, "3"),
        (PET, {"purrs": True}, {}),
    ],
)
def test_a_schema_lets_right_calls_through_and_no_others(schema, right, wrong):
    found = read(posting(schema, **NAMED))
    validator = Draft202012Validator(found.operations[0].input | {"$defs": found.definitions})
    validator.check_schema(validator.schema)
    assert validator.is_valid({"body": right}) and not validator.is_valid({"body": wrong})


def test_an_endless_chain_of_documents_is_cut_short():
    asked = []

    def others(url):
        asked.append(url)
        return FetchResult(200, {}, json.dumps({"items": {"$ref": f"{len(asked)}"}}).encode(), url)

    found = read(posting({"$ref": "0"}), others)
    assert len(asked) == MAX_DOCUMENTS and "documents" in found.warnings[0]


@pytest.mark.parametrize(
    ("given", "effect"),
    [
        *(
            (n, "send")
            for n in ["auth.revoke", "logOut", "markRead", "oauth.access", "getAndReset"]
        ),
        *((n, "read") for n in ["transfer.list", "getRun", "openIssues", "getResetPolicy"]),
        ("getRepoArchive archive", "read"),
        ("getAdminRestart restart", "send"),
    ],
)
def test_a_get_reads_unless_its_name_says_otherwise(given, effect):
    assert names.effect_of_read(*given.split()) == effect
