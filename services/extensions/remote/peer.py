"""Makes requests to a mounted Gofer."""

from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel

from gofer.services.base import outbound
from gofer.services.base.errors import GoferError
from gofer.services.base.outbound.redaction import Scrubber
from gofer.services.base.text import jsontext
from gofer.services.extensions.sources.link import MAX_DESCRIPTION_BYTES

M = TypeVar("M", bound=BaseModel)
QUICK_SECONDS = 4
SLOW_SECONDS = 30
SILENT = ("unreachable", "no_answer")  # These error codes mean that the remote gave no answer.
REFUSED = "sign_in_needed"


class _Refusal(BaseModel):
    code: str
    error: str


@dataclass(frozen=True)
class Peer:
    name: str
    url: str
    named: list[str]  # These URLs may lead to private addresses.
    token: str = field(repr=False)

    async def ask(
        self,
        shape: type[M],
        method: str,
        path: str,
        body: BaseModel | None = None,
        seconds: float = QUICK_SECONDS,
    ) -> M:
        """Makes one request. Its error has the code `no_answer` if it may have been carried out."""
        signed = {"Authorization": f"Bearer {self.token}"}
        try:
            answer = await outbound.fetch(
                f"{self.url}/api/v1/remote/{path}",
                method=method,
                body=body.model_dump_json().encode() if body else None,
                headers={"Content-Type": "application/json"},
                signature=outbound.Signature(outbound.origin(self.url), signed),
                named=self.named,
                follow=False,
                max_bytes=MAX_DESCRIPTION_BYTES,
                seconds=seconds,
            )
        except GoferError as error:
            raise GoferError(
                error.code, f"The Gofer {self.name} is out of reach: {error}"
            ) from None
        if answer.status == 401:
            message = f"The Gofer {self.name} does not accept the token."
            raise GoferError(REFUSED, message, fix="Make a new one there, and add it again.")
        scrubber = Scrubber()
        scrubber.add(self.token)
        try:
            said = jsontext.loads(scrubber.bytes(answer.body))
            if answer.status == 200:
                return shape.model_validate(said)
            if 400 <= answer.status < 500:
                refusal = _Refusal.model_validate(said)
                raise self.failure(refusal.code, refusal.error)
        except ValueError:
            pass
        message = f"{self.url} did not answer as a Gofer does (status {answer.status})."
        raise GoferError("unreachable" if method == "GET" else "no_answer", message)

    def failure(self, code: str, message: str) -> GoferError:
        """Wraps an error from the other Gofer, and points its links at that Gofer's pages."""
        message = message[:4000].replace("](#/", f"]({self.url}/#/")
        return GoferError(code[:60], f"At {self.name}: {message}")
