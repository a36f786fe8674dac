"""The shape in which pages and programs get a card."""

from typing import Any, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from gofer.services.base.json_shape import JsonShape
from gofer.services.base.storage.tables import CardStatus
from gofer.services.base.text.fields import CardField


class DraftAttachment(JsonShape):
    name: str
    type: str
    size: int | str  # Text once the person has had that number forgotten.


class DraftExtra(JsonShape):
    """A header or a part that another mail program added to a draft."""

    name: str
    value: str


# This form allows the key "from", which is a keyword in Python.
_Sender = TypedDict("_Sender", {"from": str})


class DraftContent(_Sender, JsonShape):
    """All that a mail holds. `formattedBody` is the text of an HTML version that differs."""

    draftId: str
    to: list[str]
    cc: list[str]
    bcc: list[str]
    replyTo: NotRequired[list[str]]
    subject: str
    body: str
    formattedBody: NotRequired[str]
    attachments: list[DraftAttachment]
    extras: NotRequired[list[DraftExtra]]
    sha256: str


@with_config(ConfigDict(extra="allow", strict=True))
class CardView(JsonShape):
    """A request that waits, or waited, for the person's decision.

    `arguments` is exactly what an approval covers. The optional keys belong to some kinds only,
    and a kind may add keys that are not listed here. Text that is meant to be shown has its
    invisible characters spelled out.
    """

    id: str
    kind: str
    tool: str
    arguments: Any
    digest: str
    status: CardStatus
    comment: str | None
    expires_at: str | None
    text: str | None  # The arguments as JSON. It is null for a draft.
    asked_by: NotRequired[str]
    problem: NotRequired[str | None]
    title: NotRequired[str]
    # On a call: what it does, where it goes, why it asks, and its arguments with their labels.
    action: NotRequired[str]
    service: NotRequired[str | None]
    site: NotRequired[str | None]
    why: NotRequired[str]
    fields: NotRequired[list[CardField]]
    # On a call: `always` is set if an approval may also allow later calls, as `allows` describes.
    always: NotRequired[dict[str, str] | None]
    allows: NotRequired[str | None]
    fact: NotRequired[str]  # On a fact: the words to remember.
    # On a draft: the mail, recipients never written to, and attachments that hide some text.
    shown: NotRequired[DraftContent]
    new_recipients: NotRequired[list[str]]
    marked_files: NotRequired[list[int]]
    foreign: NotRequired[bool]  # The person wrote some of the draft, so declining keeps it.
    doubted: NotRequired[bool]  # An attempt to send the draft ended with no answer.
    left: NotRequired[bool]  # After such an attempt, the person chose not to try again.
    refused: NotRequired[list[str]]  # The server refused these recipients and took the others.
