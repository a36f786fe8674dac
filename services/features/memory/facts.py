"""Standing facts for every prompt. Each is in the person's words or has their approval."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

from pydantic import StringConstraints
from sqlalchemy.exc import IntegrityError

from gofer.services.base.errors import GoferError
from gofer.services.base.json_shape import JsonShape
from gofer.services.base.logs import xml
from gofer.services.base.storage import Tx, new_id, tables
from gofer.services.base.storage.tables import Card, FactSource, StoredFact, facts
from gofer.services.base.text import visible
from gofer.services.core.chat import conversation
from gofer.services.core.toolbox import Shape, approvals, tool
from gofer.services.core.toolbox.approvals import Approvals
from gofer.services.core.toolbox.card_kinds import CardKind, FollowUp, exact_arguments

MAX_CHARS = 6000  # The limit for all facts together.
PASTED_CHARS = 500
CARD_KIND = "fact"
_FILLER = (
    "(please|remember|note|that|keep in mind|fyi|btw|actually|also|and|but|oh|so|now|too|thanks)"
)
Fact = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class FactView(JsonShape):
    """`said` quotes the message that the fact came from."""

    id: int
    text: str
    source: FactSource
    timestamp: str
    said: str | None


class EarlierFact(Shape):
    """A fact as a note keeps it for Undo. Older notes have neither its id nor its time."""

    text: str
    source: FactSource
    entry_id: int | None = None
    id: int | None = None
    created_at: datetime | None = None


def listed(tx: Tx) -> list[StoredFact]:
    return tx.all(facts, order=facts.c.id)


def for_prompt(tx: Tx) -> str:
    return xml.section("facts", [xml.element("fact", f.text, {"id": f.id}) for f in listed(tx)])


def view(tx: Tx, fact: StoredFact) -> FactView:
    entry = tx.first(tables.log, id=fact.entry_id) if fact.entry_id else None
    return {
        "id": fact.id,
        "text": fact.text,
        "source": fact.source,
        "timestamp": fact.created_at.isoformat(),
        "said": entry.text[:500] if entry else None,
    }


def check(tx: Tx, text: str, replaces: int | None) -> StoredFact | None:
    """Raises if the fact cannot be stored. Returns the fact that it would replace, if any."""
    known = {fact.id: fact for fact in listed(tx)}
    if replaces is not None and replaces not in known:
        raise GoferError("not_found", "That fact has been changed or deleted since.")
    if len(text) + sum(len(f.text) for f in known.values() if f.id != replaces) > MAX_CHARS:
        message = f"Facts may take {MAX_CHARS:,} characters in all, so this one was not stored."
        raise GoferError("too_large", message, fix="Delete or shorten some on the Memory page.")
    same = (fact for fact in known.values() if fact.text == text)
    return known[replaces] if replaces is not None else next(same, None)


def is_quoted(fact: str, message: str) -> bool:
    """Whether the person's message states the fact in these very words.

    Only whole clauses count, since "eat meat" is not what "I don't eat meat" says. A long message
    never counts, since it may be something pasted.
    """
    wanted = "[ |]+".join(map(re.escape, re.findall(r"\w+", fact.casefold())))
    said = " ".join(re.findall(r"\w+|\|", re.sub(r"[.,;:!?\n。，！？]", "|", message.casefold())))
    pattern = rf"(^|\| )({_FILLER} )*{wanted}( {_FILLER})*( \|| and | but |$)"
    return bool(wanted) and len(message) <= PASTED_CHARS and bool(re.search(pattern, said))


def propose(
    tx: Tx,
    cards: Approvals,
    /,
    text: str,
    source: FactSource,
    replaces: int | None,
    entry_id: int,
    token_id: str | None = None,
) -> None:
    """Keeps a fact that the person typed. Any other may come from a mail, so it waits on a card."""
    if source == "said":
        # The old fact was deleted, or the room was used up, in the meantime.
        with suppress(GoferError):
            keep(tx, text, source, replaces, entry_id)
        return
    arguments = {"text": text, "source": source, "replaces": replaces, "entryId": entry_id}
    old = replaces and tx.first(facts, id=replaces)
    title = f"Remember this{f', in place of “{old.text}”' if old else ''}?"
    details = {"title": title, "fact": text}
    cards.ask(tx, new_id(), CARD_KIND, "facts.keep", arguments, details, token_id=token_id)


class FactCardKind(CardKind):
    """A fact that the interaction agent proposes to remember. No script waits for it."""

    is_outward = False

    def summary(self, tool: str, arguments: dict[str, Any], details: dict[str, Any]) -> str:
        return f"{details['title']} {details['fact']}"

    def view(self, card: Card) -> dict[str, Any]:
        marked = {name: visible.marked(card.details[name]) for name in ("fact", "title")}
        return {"text": exact_arguments(card), **marked}

    async def carry_out(self, card: Card, follow_up: FollowUp) -> None:
        if card.status != "approved":
            return
        store = follow_up.store
        try:
            await follow_up.call_as_person(store, card.tool, card.arguments)
        except GoferError as error:
            await store.write(conversation.show, "note", error.plain, warning=True)
        await store.write_with_retry(approvals.change, card.id, status="used")

    def after_restore(self, card: Card) -> dict[str, Any]:
        """The restore has also taken back the fact, if it was kept, so the card can ask again."""
        return {"status": "waiting"}


@tool(effect="write", hidden=True)
def keep(
    tx: Tx, text: Fact, source: FactSource, replaces: int | None = None, entry_id: int | None = None
) -> None:
    """Keep this in mind from now on."""
    if old := check(tx, text, replaces):
        tx.delete(facts, id=old.id)
    row = tx.insert(facts, text=text, source=source, entry_id=entry_id)
    tx.emit("changed", what="facts")
    undo = "facts.drop", {"id": row.id, "before": old and _as_json(old)}
    if source != "written":
        conversation.note(tx, f"Remembered: {text}", undo=undo)
    elif old and old.text != text:
        conversation.note(tx, f"Fact changed: {text}", undo=undo)


def delete(tx: Tx, fact_id: int) -> int | None:
    """Returns the id of the note that offers Undo, or None if the fact was already gone."""
    if not (fact := tx.first(facts, id=fact_id)):
        return None
    tx.delete(facts, id=fact.id)
    tx.emit("changed", what="facts")
    undo = "facts.restore", {"before": _as_json(fact)}
    return conversation.note(tx, f"Fact deleted: {fact.text}", undo=undo)


@tool(effect="write", hidden=True)
def drop(tx: Tx, id: int, before: EarlierFact | None = None) -> None:
    """Undo the keeping of a fact, and put back the one `before` it."""
    if not tx.delete(facts, id=id):
        message = "That fact has been changed or deleted since, so nothing was undone."
        raise GoferError("conflict", message, fix="Edit or delete it on the Memory page.")
    tx.emit("changed", what="facts")
    if before:
        restore(tx, before)


@tool(effect="write", hidden=True)
def restore(tx: Tx, before: EarlierFact) -> None:
    """Put a fact back under its own id, so that the change before can be undone too."""
    if not check(tx, before.text, None):
        row = tx.insert(facts, **before.model_dump(exclude_none=True, exclude={"id"}))
        try:
            # An id ahead of the sequence is not restored, since Postgres would hand it out again
            # and fail.
            tx.update(facts, {"id": min(before.id or row.id, row.id)}, id=row.id)
        except IntegrityError:
            raise GoferError("conflict", "Another fact has taken its place since.") from None
        tx.emit("changed", what="facts")


def _as_json(fact: StoredFact) -> dict[str, Any]:
    kept = {name: getattr(fact, name) for name in ("id", "text", "source", "entry_id")}
    return kept | {"created_at": fact.created_at.isoformat()}
