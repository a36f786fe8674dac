"""The one shape of an HTTP error, and the one place where errors are turned into it."""

import json
import logging
import re
from typing import Any, Literal, NotRequired

from fastapi import FastAPI, Request
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError, ResponseValidationError
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.text import validation_messages
from gofer.services.base.text.jsontext import well_formed

logger = logging.getLogger(__name__)
# Errors there are about a script, a plan or a module that was sent, and must name its parts.
FOR_PROGRAMMERS = re.compile(r"/api/v1/(execute|plans|remote|skills|custom)(/|$)")
STATUS = {
    "unauthorized": 401,
    "bad_host": 403,
    "bad_origin": 403,
    "forbidden": 403,
    "not_found": 404,
    "already_loaded": 409,
    "conflict": 409,
    "too_large": 413,
    "internal": 500,
    "rate_limited": 429,
    "model_unavailable": 502,
    "mail_unavailable": 502,
    "database_unavailable": 503,
}


class InvalidField(JsonShape):
    type: str
    loc: list[str | int]
    msg: str


class GoferErrorBody(JsonShape):
    """The body of every 4xx and 5xx. `error` is a sentence for the person."""

    ok: Literal[False]
    code: str
    error: str
    detail: NotRequired[str | list[InvalidField]]


# Every route's errors in the OpenAPI document. `/ready` puts the schema itself there: a reference
# costs nothing to build, where a model on each route would slow the start.
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "default": {
        "description": "An error",
        "content": {
            "application/json": {"schema": {"$ref": "#/components/schemas/GoferErrorBody"}}
        },
    }
}


def failure(
    status: int, code: str, message: str, detail: str | list[InvalidField] | None = None
) -> JSONResponse:
    fields: GoferErrorBody = {"ok": False, "code": code, "error": message}
    if detail is not None:
        fields["detail"] = detail
    body = json.dumps(fields, ensure_ascii=False)
    return JSONResponse(json.loads(well_formed(body)), status)


def refusal(error: GoferError, *, for_program: bool = False) -> JSONResponse:
    """`error` is what a page shows. Where that leaves out ids and paths, `detail` has them."""
    said = str(error) if for_program else error.plain
    detail = None if said == str(error) else str(error)
    response = failure(STATUS.get(error.code, 400), error.code, said, detail)
    if response.status_code in (429, 503):
        response.headers["Retry-After"] = "10"
    return response


def database_trouble(error: OperationalError) -> GoferError:
    cause = str(error.orig).partition("\n")[0]
    logger.warning("The database failed a request: %s", cause)
    message = "Gofer's disk is full." if "full" in cause else "Gofer cannot reach its database."
    return GoferError("database_unavailable", message, fix="Try again shortly.")


def _is_about_code(request: Request) -> bool:
    return FOR_PROGRAMMERS.search(request.url.path) is not None


def _is_followed_link(request: Request) -> bool:
    """A browser shows the answer to a link, such as an attachment's, just as it is."""
    accepted = request.headers.get("accept", "")
    return request.method == "GET" and accepted.startswith("text/html,application/xhtml+xml")


def install(app: FastAPI) -> None:
    @app.exception_handler(GoferError)
    async def expected(request: Request, error: GoferError) -> Response:
        if _is_followed_link(request):
            return PlainTextResponse(well_formed(error.plain), STATUS.get(error.code, 400))
        return refusal(error, for_program=_is_about_code(request))

    @app.exception_handler(OperationalError)
    async def unstored(_: Request, error: OperationalError) -> JSONResponse:
        return refusal(database_trouble(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        found = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5]]
        message = f"The request is wrong at {'; '.join(found)}."
        message = (
            message if _is_about_code(request) else validation_messages.in_words(error.errors())
        )
        # OpenPoke's clients read `detail`. It leaves out the input, which may be a secret.
        detail = [
            InvalidField(type=e["type"], loc=list(e["loc"]), msg=e["msg"])
            for e in error.errors()[:5]
        ]
        return failure(422, "invalid_request", message, detail=detail)

    @app.exception_handler(ResponseValidationError)
    async def undeclared(request: Request, error: ResponseValidationError) -> Response:
        """Send an answer that does not fit its model as it is, and log that, which fails a test.

        One odd stored value must not make a whole list unreadable. A plugin's route still fails,
        since its model may be there to hide something.
        """
        route = request.scope["route"]
        if not route.endpoint.__module__.startswith("gofer."):
            raise error
        found = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5]]
        logger.error("The answer of %s does not fit its model at %s", route.path, "; ".join(found))
        return JSONResponse(jsonable_encoder(error.body), route.status_code or 200)

    @app.exception_handler(HTTPException)
    async def http(_: Request, error: HTTPException) -> JSONResponse:
        codes = {status: code for code, status in STATUS.items()}
        code = codes.get(error.status_code, "bad_request")
        return failure(error.status_code, code, error.detail, detail=error.detail)

    @app.exception_handler(Exception)
    async def crashed(_: Request, error: Exception) -> JSONResponse:
        return failure(500, "internal", "Something failed inside Gofer. Its log has why.")
