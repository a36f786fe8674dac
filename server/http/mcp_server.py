"""Gofer as an MCP server. It keeps no session, so a restart loses nothing."""

from typing import Any

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from gofer import __version__
from gofer.services.base.errors import GoferError
from gofer.services.base.text import jsontext
from gofer.services.extensions.external_clients import McpClientTools, OfferedTools


def build(client_tools: McpClientTools) -> Server[Any]:
    tools = OfferedTools(client_tools)

    async def list_tools(*_: Any) -> types.ListToolsResult:
        offered = [
            types.Tool(
                name=tool.path,
                description=tool.description,
                input_schema=tool.input_schema,
                annotations=types.ToolAnnotations(read_only_hint=tool.effect == "read"),
            )
            for tool in tools.by_name.values()
        ]
        return types.ListToolsResult(tools=offered)

    async def call_tool(_: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            answer = await tools.call(params.name, params.arguments or {})
        except GoferError as error:
            answer = {"status": "failed", "text": str(error)}
        return types.CallToolResult(
            content=[types.TextContent(text=answer.get("text") or jsontext.dumps(answer))],
            structured_content=answer,
            is_error=answer.get("status") == "failed",
        )

    return Server("gofer", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


async def answer(client_tools: McpClientTools, scope: Scope, receive: Receive, send: Send) -> None:
    """Answers one HTTP request. `Host`, `Origin` and the token have been checked."""
    manager = StreamableHTTPSessionManager(build(client_tools), stateless=True, json_response=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def over_stdio(client_tools: McpClientTools) -> None:
    server = build(client_tools)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
