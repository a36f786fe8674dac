"""The `mail` tools. No tool can send: only `sender.py` does, after the person has approved."""

from gofer.services.core.toolbox import Tool, tools_of
from gofer.services.features.files.reader import DocumentReader
from gofer.services.features.mail.cards import DraftCards
from gofer.services.features.mail.tools.attachments import AttachmentTools
from gofer.services.features.mail.tools.drafts import DraftTools
from gofer.services.features.mail.tools.labels import LabelTools
from gofer.services.features.mail.tools.messages import MessageTools


def declared(cards: DraftCards, documents: DocumentReader, quota: int) -> list[Tool]:
    accounts = cards.accounts
    groups = [
        MessageTools(accounts),
        AttachmentTools(accounts, documents, quota),
        DraftTools(cards),
        LabelTools(accounts),
    ]
    return [tool for group in groups for tool in tools_of("mail", group)]
