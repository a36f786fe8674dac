"""Recognises, by its wording, a source's tool that sends mail.

Such a tool always needs approval.
"""

import re

from gofer.services.core.toolbox.ranking import spaced

_SENDS = re.compile(r"\b(send|resend|reply|forward|send\w*mails?)\b", re.I)
_MAIL = re.compile(r"\b(\w*mails?|mail\w*|outlook|smtp|drafts?|newsletters?|broadcasts?)\b", re.I)


def sends_mail(path: str, description: str, service: str = "") -> bool:
    """Guesses whether a tool sends mail.

    `service` is the source's title. It counts because a name such as Gmail's `messages.send` never
    mentions mail.
    """
    name = spaced(path).replace("-", " ")
    opening = re.split(r"[.\n]", description, maxsplit=1)[0][:120]
    sends = _SENDS.search(name) or re.match(
        r"(send|sends|reply|replies|forwards?)\b", opening, re.I
    )
    return bool(sends and _MAIL.search(f"{name} {opening} {service}"))
