"""An MCP server made with the SDK. Run as a program, it speaks over stdio."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse

POINT = {"type": "object", "properties": {"x": {"type": "number"}}, "required": ["x"]}
TAKES = {"type": "object", "properties": {"at": {"$ref": "#/$defs/P"}}, "$defs": {"P": POINT}}
READS = ("get-point", "json_text", "picture", "whoami", "fail", "huge", "delete_all", "slow")
WRITES = ("note", "die", "spawn", "slow_note")
UI = {"resourceUri": "ui://point"}


class FakeMcp:
    def __init__(self):
        self.calls, self.requests = [], []
        self.is_endless = self.is_old = False
        self.accepts = lambda request: True
        self.issuer = self.redirect = self.resource = None
        self.breaks = 0  # So many calls are carried out and then answered by a proxy's 502.

    def server(self):
        handlers = dict(on_list_tools=self._list, on_call_tool=self._call)
        return Server("fake", on_read_resource=self._read, **handlers)

    @asynccontextmanager
    async def running(self):
        stop = asyncio.Event()
        self._stop, self._tasks = stop, []
        await self.restart()
        try:
            yield self
        finally:
            stop.set()
            await asyncio.gather(*self._tasks)

    async def restart(self):
        """Every session is forgotten."""
        server, ready = self.server(), asyncio.Event()
        self._app = server.streamable_http_app()

        async def run():
            async with server.session_manager.run():
                ready.set()
                await self._stop.wait()

        self._tasks.append(asyncio.create_task(run()))
        await ready.wait()

    async def __call__(self, scope, receive, send):
        request, app = Request(scope), self._app
        self.requests.append(request)
        method = request.headers.get("mcp-method")
        if request.url.path == "/about":
            about = {"resource": self.resource or f"{self.url}/mcp"}
            app = JSONResponse(about | {"authorization_servers": [self.issuer]})
        elif not self.accepts(request):
            challenge = f'Bearer resource_metadata="{self.url}/about"'
            app = JSONResponse({}, 401, {"WWW-Authenticate": challenge})
        elif self.redirect:
            app = RedirectResponse(f"{self.redirect}/mcp?{request.url.query}")
        elif self.is_old and method == "server/discover":
            app = JSONResponse({}, 400)
        elif self.breaks and method == "tools/call":
            self.breaks -= 1
            await app(scope, receive, lambda _: asyncio.sleep(0))
            app = JSONResponse({}, 502)
        await app(scope, receive, send)

    async def _list(self, ctx, params):
        start = int(params.cursor or 0) if params else 0
        tools = [
            types.Tool(
                name=name,
                input_schema=TAKES,
                annotations=types.ToolAnnotations(read_only_hint=name in READS),
                _meta={"ui": UI} if name == "get-point" else None,
            )
            for name in (*READS, *WRITES)
        ]
        more = self.is_endless or start + 5 < len(tools)
        cursor = str(start + 5) if more else None
        return types.ListToolsResult(tools=tools[start : start + 5], next_cursor=cursor)

    async def _call(self, ctx, params):
        name = params.name
        self.calls.append(name)
        request = ctx.request and f"{ctx.request.url} {dict(ctx.request.headers)}"
        me = json.dumps({"pid": os.getpid(), "env": dict(os.environ), "request": request})
        if name == "get-point":
            return types.CallToolResult(content=[], structured_content=params.arguments["at"])
        if name == "picture":
            image = types.ImageContent(data="AAAA", mime_type="image/png")
            return types.CallToolResult(content=[types.TextContent(text="1.10"), image])
        if name == "die":
            print(f"giving up on {os.environ.get('API_KEY')}", file=sys.stderr, flush=True)
            os._exit(3)
        if name == "spawn":
            me = json.dumps({"pid": subprocess.Popen(["sleep", "60"]).pid})  # noqa: ASYNC220
        if name.startswith("slow"):
            await asyncio.sleep(5)
        texts = {"json_text": '{"a": [1]}', "note": "Noted", "fail": f"No good: {request}"}
        text = "x" * 10_000_001 if name == "huge" else texts.get(name, me)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=name == "fail")

    async def _read(self, ctx, params):
        page = types.TextResourceContents(uri=params.uri, text="<p>Hi</p>", mime_type="text/html")
        return types.ReadResourceResult(contents=[page])


async def main():
    print("A banner, as many servers print", flush=True)
    server = FakeMcp().server()
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(main())
