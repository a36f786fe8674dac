"""GraphQL sources called from scripts, against a server on graphql-core."""

import json

import graphql
import pytest
from fastapi import FastAPI

from gofer.services.base.errors import GoferError
from tests.descriptions import add, failure
from tests.harness import served

SDL = """
type Query {
  "Find issues."
  issues(first: Int! = 10, state: State): IssueConnection!
  search(select: String!): [Result!]!
  count: Int!
  broken: Issue
}
type Mutation { createIssue(input: NewIssue!): Payload!  count: Int! }
enum State { OPEN CLOSED }
input NewIssue { title: String!  parent: NewIssue }
type Payload { success: Boolean!  issue: Issue  query: Query }
type IssueConnection { nodes: [Issue!]!  pageInfo: PageInfo! }
type PageInfo { hasNextPage: Boolean! }
type Issue { id: ID!  title: String  author: User  excerpt(length: Int!): String }
type User { id: Int!  name: String  manager: User }
union Result = Issue | User
"""
ANA = {"__typename": "User", "id": 1, "name": "Ana"}
ISSUE = {"__typename": "Issue", "id": "i1", "title": "Bug", "author": ANA}


@pytest.fixture
async def server():
    app, schema = FastAPI(), graphql.build_schema(SDL)
    app.state.asked, app.state.introspects = [], True
    root = {
        "issues": {"nodes": [ISSUE], "pageInfo": {"hasNextPage": False}},
        "search": [ISSUE, ANA],
        "count": 3,
        "broken": lambda _: 1 / 0,
        "createIssue": lambda _, input: {"success": True, "issue": ISSUE | input},
    }

    @app.post("/graphql")
    async def answer(body: dict):
        if "__schema" in body["query"] and not app.state.introspects:
            return {"errors": [{"message": "Introspection is off"}]}
        app.state.asked.append(body)
        result = await graphql.graphql(schema, body["query"], root, None, body["variables"])
        return result.formatted

    async with served(app) as url:
        app.state.url = f"{url}/graphql"
        yield app.state


async def test_each_field_is_a_tool_with_a_default_selection(assistant, server):
    await add(assistant, "graphql", server.url)
    page, found, made, chosen, counts = await assistant.run("""return [
        await tools.src.issues({ state: "OPEN" }),
        await tools.src.search({ select: "a" }),
        await tools.src.createIssue({ input: { title: '") { x }' } }),
        await tools.src.issues({ select: "nodes { author { name } } # only this" }),
        [await tools.src.count(), await tools.src.countMutation()],
    ]""")
    issue = {"id": "i1", "title": "Bug", "author": {"id": 1, "name": "Ana"}}
    assert page == {"nodes": [issue], "pageInfo": {"hasNextPage": False}}
    assert [one["__typename"] for one in found] == ["Issue", "User"]
    assert made["success"] and made["issue"]["title"] == '") { x }'
    assert (chosen, counts) == ({"nodes": [{"author": {"name": "Ana"}}]}, [3, 3])

    code, message = await failure(assistant, "tools.src.broken()")
    assert code == "graphql_error" and "division by zero (at broken)" in message
    assert "state" in (await failure(assistant, "tools.src.issues({ state: 'GONE' })"))[1]


async def test_a_selection_can_be_nothing_else(assistant, server):
    await add(assistant, "graphql", server.url)
    server.asked.clear()
    for select in ["id } count {", "{ id } count", "id } mutation { count", "", "a{" * 2000]:
        code, _ = await failure(assistant, f"tools.src.broken({{ select: '{select}' }})")
        assert code == "invalid_arguments"
    assert server.asked == []


@pytest.mark.parametrize("form", ["sdl", "json"])
async def test_a_file_stands_in_where_introspection_is_off(assistant, server, tmp_path, form):
    server.introspects = False
    with pytest.raises(GoferError, match=r"Introspection is off.*SDL"):
        await add(assistant, "graphql", server.url)
    introspected = {"data": graphql.introspection_from_schema(graphql.build_schema(SDL))}
    file = tmp_path / "schema"
    file.write_text(SDL if form == "sdl" else json.dumps(introspected), "utf-16")
    with pytest.raises(GoferError, match="--base-url"):
        await add(assistant, "graphql", file)
    await add(assistant, "graphql", file, base_url=server.url)
    assert await assistant.run("return await tools.src.count()") == 3
