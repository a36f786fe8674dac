"""An MCP server with a view. Its argument is the file that holds the view's HTML."""

import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.apps import Apps, ResourceCsp, client_supports_apps
from mcp.server.mcpserver.context import Context
from mcp.types import ToolAnnotations

URI = "ui://tally/view.html"
apps, added = Apps(), []


@apps.tool(resource_uri=URI, visibility=["model"], annotations=ToolAnnotations(read_only_hint=True))
def show(title: str, ctx: Context) -> dict[str, int]:
    """Show the tally."""
    return {"total": sum(added), "declared": int(client_supports_apps(ctx))}


@apps.tool(resource_uri=URI, visibility=["app"])
def bump(by: int) -> dict[str, int]:
    """Add to the tally."""
    added.append(by)
    return {"total": sum(added)}


if __name__ == "__main__":
    csp = ResourceCsp(connect_domains=["*", *sys.argv[2:]])
    apps.add_html_resource(URI, Path(sys.argv[1]).read_text(), csp=csp)
    MCPServer("tally", extensions=[apps]).run()
