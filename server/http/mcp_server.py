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
from gofer.services.core.toolbox import tools_of
from gofer.services.extensions.external_clients import Lent


def build(lent: Lent) -> Server[Any]:
    tools = {tool.path: tool for tool in tools_of("", lent)}

    async def list_tools(*_: Any) -> types.ListToolsResult:
        offered = [
            types.Tool(
                name=tool.path,
                description=tool.description,
                input_schema=tool.input_schema,
                annotations=types.ToolAnnotations(read_only_hint=tool.effect == "read"),
            )
            for tool in tools.values()
        ]
        return types.ListToolsResult(tools=offered)

    async def call_tool(_: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if not (tool := tools.get(params.name)):
                raise GoferError("unknown_tool", f"The tools are: {', '.join(tools)}.")
            answer = await tool.function(**tool.validate(params.arguments or {}))
        except GoferError as error:
            answer = {"status": "failed", "text": str(error)}
        return types.CallToolResult(
            content=[types.TextContent(text=answer.get("text") or jsontext.dumps(answer))],
            structured_content=answer,
            is_error=answer.get("status") == "failed",
        )

    return Server("gofer", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


async def answer(lent: Lent, scope: Scope, receive: Receive, send: Send) -> None:
    """One HTTP request. `Host`, `Origin` and the token have been checked."""
    manager = StreamableHTTPSessionManager(build(lent), stateless=True, json_response=True)
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def over_stdio(lent: Lent) -> None:
    server = build(lent)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
