"""Folds the history that a reply quotes at its end. Quotes that are answered in line stay."""

import re

FOLDED = "[quoted history folded]"
_FORWARD = re.compile(r"\s*(fwd?|wg|tr|rv|enc|vs|转发|転送)\s*[:：]", re.IGNORECASE)
# Outlook does not mark quoted lines. A block of headers begins the history, and all below belongs
# to it.
_HEADER_BLOCK = re.compile(
    r"^(?:-{2,} ?(?:Original Message|Ursprüngliche Nachricht|Message d'origine|Mensaje original)"
    r"|(?:[_-]{8,}\n+)?\*?(?:From|Von|De|Van|Da|发件人|差出人) ?[:：].*\n+"
    r"\*?(?:Sent|Date|Gesendet|Envoyé|Enviado(?: el)?|Verzonden|Inviato|发送时间|送信日時) ?[:：])",
    re.IGNORECASE | re.MULTILINE,
)
_ATTRIBUTION = re.compile(
    r"^(?:(?:On|Am|Le|El|Il|Op) .*\n.*|.*\d.*|.* wrote)[:：]\s*\Z", re.MULTILINE
)


def fold(text: str, subject: str) -> str:
    if _FORWARD.match(subject):
        return text  # In a forward, the quoted part is the message.
    block = _HEADER_BLOCK.search(text)
    own, _, signature = text[: block.start() if block else None].partition("\n-- \n")
    lines = own.rstrip().split("\n")
    quoted = bool(block)
    while lines and (lines[-1].startswith(">") or not lines[-1].strip()):
        quoted |= lines.pop().startswith(">")
    kept = "\n".join(lines)
    if not quoted or not kept:
        return text
    if not block and (said := _ATTRIBUTION.search(kept, max(len(kept) - 400, 0))):
        kept = kept[: said.start()].rstrip() or kept
    return "\n\n".join(filter(None, [kept, signature.strip(), FOLDED]))
