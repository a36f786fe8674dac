"""An API that wants a sign-in, and carelessly repeats whatever it is sent."""

import base64

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse

OPERATIONS = ("me", "echo", "fail", "away")


class LockedApi:
    def __init__(self):
        self.accepts = lambda request: True
        self.schemes = {}
        self.requests = []
        self.base_url = self.elsewhere = None
        self.is_description_locked = False

    async def __call__(self, scope, receive, send):
        await self._answer(Request(scope))(scope, receive, send)

    def seen(self):
        return " ".join(f"{request.url} {dict(request.headers)}" for request in self.requests)

    def _answer(self, request):
        self.requests.append(request)
        name, echo = request.url.path[1:], f"{request.url} {dict(request.headers)}"
        is_open = name == "openapi.json" and not self.is_description_locked
        if not is_open and not self.accepts(request):
            return JSONResponse({"error": echo}, 401)
        if name == "openapi.json":
            return JSONResponse(self._description())
        if name == "away":
            return RedirectResponse(f"{self.elsewhere}/me?{request.url.query}")
        if name == "me":
            return JSONResponse({"name": "Ana"})
        coded = [base64.b64encode(value.encode()).decode() for value in request.headers.values()]
        body = {"echo": echo, "coded": coded}
        return JSONResponse(body, 200 if name == "echo" else 400, {"X-Echo": echo})

    def _description(self):
        responses = {"200": {"description": "Fine"}}
        return {
            "openapi": "3.1.0",
            "info": {"title": "Locked", "version": "1"},
            "servers": [{"url": self.base_url or self.url}],
            "components": {"securitySchemes": self.schemes},
            "security": [{name: []} for name in self.schemes],
            "paths": {
                f"/{name}": {"get": {"operationId": name, "responses": responses}}
                for name in OPERATIONS
            },
        }
