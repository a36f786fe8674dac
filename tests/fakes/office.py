"""Another Gofer, as one that has mounted it sees it. Each call waits until it has an answer."""

from starlette.requests import Request
from starlette.responses import JSONResponse

TOOL = {"description": "Pay.", "effect": "send", "input": {"type": "object"}, "output": {}}


class FakeOffice:
    def __init__(self):
        self.calls = {}  # This holds the progress of each call, by its id.

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        where, _, name = scope["path"].removeprefix("/api/v1/remote/").partition("/")
        if where == "calls":
            if request.method == "PUT":
                self.calls.setdefault(name, {"status": "waiting"})
            answer = self.calls.get(name, {"status": "unknown"})
        elif name:
            answer = {"title": "Bank", "tools": {"pay": TOOL}, "definitions": {}}
        else:
            answer = {"sources": [{"name": "bank", "scope": "organization", "version": "1"}]}
        await JSONResponse(answer)(scope, receive, send)
