"""Turns a model server's failure into an error for the person, and says whether to retry."""

import re
from typing import Any

from gofer.services.base.errors import GoferError

_NO_CREDIT = re.compile("insufficient_quota|insufficient (credit|balance)|credit balance", re.I)
_BAD_KEY = re.compile("invalid[ _]api[ _]key|api key not valid|valid api key", re.I)
_TOO_LONG = re.compile("context[ _](length|size|window)|prompt is too long", re.I)


class ModelError(GoferError):
    def __init__(self, code: str, message: str, *, fix: str = "", wait: float = 0) -> None:
        super().__init__(code, message, fix=fix)
        self.wait = wait

    @property
    def is_transient(self) -> bool:
        return self.code == "model_unavailable"


def unavailable(cause: str, wait: float = 0) -> ModelError:
    return ModelError(
        "model_unavailable",
        f"The model is not answering ({cause}).",
        fix="Try again in a moment; `gofer doctor` checks the connection.",
        wait=wait,
    )


def from_response(status: int | None, body: Any, key: str | None, wait: float = 0) -> ModelError:
    """`status` is None for an error that arrived inside a 200, where the body holds the code."""
    body = body[0] if isinstance(body, list) and body else body  # Gemini wraps it in a list.
    error = body.get("error", body) if isinstance(body, dict) else body
    error = error if isinstance(error, dict) else {"message": error}
    if status is None:
        status = int(error["code"]) if re.fullmatch(r"\d{3}", str(error.get("code"))) else 502
    about = metadata if isinstance(metadata := error.get("metadata"), dict) else {}
    said = str(error.get("message") or "no reason given")
    if about.get("raw"):  # OpenRouter's own message is then only "Provider returned error".
        said = f"{said}: {about['raw']}"
    said = " ".join((said.replace(key, "…") if key else said).split())[:300].rstrip(".")
    if status == 401 or _BAD_KEY.search(str(error)):
        return ModelError(
            "bad_model_key",
            "The model server refused the API key." if key else "The model server needs a key.",
            fix="Enter a working key in Settings, or set GOFER_MODEL_API_KEY.",
        )
    if about.get("limit_source") == "openrouter_in_flight_budget":
        # This 402 clears by itself once other calls end.
        return unavailable(f"{status}: {said}", wait)
    if status == 402 or _NO_CREDIT.search(str(error)):
        return ModelError(
            "no_credit",
            "The model account is out of credit.",
            fix="Top up its balance, then ask again.",
        )
    if status != 429 and _TOO_LONG.search(str(error)):
        return ModelError(
            "context_too_long",
            f"The request is too long for this model: {said}.",
            fix="Lower GOFER_CONVERSATION_CHARS, or choose a model with a larger context.",
        )
    if status in (408, 409, 429) or status >= 500:
        return unavailable(f"{status}: {said}", wait)
    return ModelError(
        "model_refused",
        f"The model server refused the request ({status}: {said}).",
        fix="`gofer doctor` checks the address and the model's name.",
    )
