"""Opens the parts that wrap a mail's real content: S/MIME, winmail.dat and lost boundaries.

It changes the message that it is given, and is meant for the worker, which has a copy.
"""

import base64
import logging
import re
from email.message import EmailMessage
from typing import Any

from gofer.services.base.errors import GoferError
from gofer.services.base.text import media_types, textfile
from gofer.services.features.mail.mime import message, parts, rtf
from gofer.services.features.mail.mime.message import Mime

TNEF_SIGNATURE = b"\x78\x9f\x3e\x22"
MAX_LAYERS = 8
ENCRYPTED = "[This mail is encrypted, and Gofer has no key to read it.]"
_SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_TNEF = ("application/ms-tnef", "application/vnd.ms-tnef")
_DELIMITER = re.compile(rb"(?im)^--([!-~]{1,200})[ \t]*\r?\ncontent-")


def is_wrapper(part: EmailMessage) -> bool:
    """Whether a part that has no children holds text or files of its own."""
    kind, name = part.get_content_type(), (part.get_filename() or "").lower()
    is_message = kind in parts.MESSAGE or name.endswith(".eml")
    is_named = name in ("smime.p7m", "winmail.dat")
    is_typed = kind in _SMIME + _TNEF or kind.startswith("multipart/")
    return is_message or is_named or is_typed or _is_shown_file(part)


def _is_shown_file(part: EmailMessage) -> bool:
    """Whether it is a text with a file's name, which a mail program shows as part of the body."""
    is_inline = part.get_content_disposition() == "inline"
    return is_inline and part.get_content_type() in parts.BODY and bool(part.get_filename())


def opened(mime: EmailMessage, layers: int = 0, beside: str = "") -> EmailMessage:
    """The message's content with each wrapper replaced. `beside` is the text that stands by it."""
    if isinstance(mime, Mime) and mime.problem:
        raise GoferError("too_large", f"This mail was not read: {mime.problem}.")
    if children := parts.children(mime):
        if mime.get_content_type() == "multipart/encrypted":
            return _mixed([_text(ENCRYPTED), *children])
        if any(is_wrapper(child) and not parts.children(child) for child in children):
            beside = parts.body(mime)
        mime.set_payload([opened(child, layers, beside) for child in children])
        return mime
    is_mail = parts.is_message(mime) or (mime.get_filename() or "").lower().endswith(".eml")
    if layers >= MAX_LAYERS or is_mail or not is_wrapper(mime):
        return mime
    if not (data := parts.content(mime)):  # The provider has left it out.
        return mime
    if mime.get_content_maintype() == "multipart":
        return mime if (inner := _split_anew(mime, data)) is None else opened(inner, layers + 1)
    if _is_shown_file(mime):
        text = textfile.lenient(data, mime.get_content_charset())
        return _mixed([_text(text, mime.get_content_type()), mime])
    try:
        inner = from_tnef(data, beside) if data.startswith(TNEF_SIGNATURE) else _from_smime(data)
    except Exception:  # These libraries raise errors of any type for damaged data.
        name = parts.file_name(mime.get_filename() or "A part of this mail")
        return _mixed([_text(f"[{name} cannot be opened: it seems to be damaged.]"), mime])
    return _mixed([_text(ENCRYPTED), mime]) if inner is None else opened(inner, layers + 1)


def from_tnef(data: bytes, beside: str = "") -> Mime:
    from tnefparse import TNEF

    logging.getLogger("tnefparse").setLevel(logging.CRITICAL)
    tnef = TNEF(data, do_checksum=False)
    found = []
    if body := tnef.htmlbody or tnef.body:
        text = body if isinstance(body, str) else textfile.lenient(body, tnef.codepage)
        found = [_text(text.rstrip("\0"), "text/html" if tnef.htmlbody else "text/plain")]
    elif formatted := tnef.rtfbody:
        found = [_text(*rtf.converted(formatted))]
    # Outlook mostly sends the same words as plain text too.
    found = [part for part in found if _letters(parts.body(part)) not in _letters(beside)]
    for attachment in tnef.attachments:
        if hasattr(attachment, "embed"):  # It is an attached mail, which is again a winmail.dat.
            found.append(_leaf("application/ms-tnef", attachment.data, "winmail.dat"))
        elif attachment.data:
            name = _name_of(attachment, tnef.codepage) or "unnamed"
            kind = media_types.of_name(name) or "application/octet-stream"
            found.append(_leaf(kind, attachment.data, name))
    return _mixed(found or [_text("")])


def _name_of(attachment: Any, codepage: str | None) -> str:
    try:
        name = attachment.long_filename()
    except UnicodeDecodeError:  # The library takes a short name for UTF-8, whatever its code page.
        name = attachment._name
    return (name if isinstance(name, str) else textfile.lenient(name, codepage)).strip("\0")


def _from_smime(data: bytes) -> Mime | None:
    """The content of a signed or compressed mail, or None if it is encrypted.

    The signature is not checked, and nothing says that it was.
    """
    from asn1crypto import cms

    info = cms.ContentInfo.load(data)
    if (kind := info["content_type"].native) == "compressed_data":
        return message.parse(info["content"].decompressed)
    if kind == "signed_data":
        return message.parse(info["content"]["encap_content_info"]["content"].native)
    return None


def _split_anew(mime: EmailMessage, data: bytes) -> Mime | None:
    """Splits a multipart whose header names no boundary or a wrong one, by its first delimiter."""
    if not (delimiter := _DELIMITER.search(data)):
        return None
    boundary = re.sub(rb'(["\\])', rb"\\\1", delimiter[1])
    kind = mime.get_content_type().encode()
    return message.parse(b'Content-Type: %b; boundary="%b"\r\n\r\n%b' % (kind, boundary, data))


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text)


def _mixed(children: list[Any]) -> Mime:
    mime = message.parse(b"Content-Type: multipart/mixed\r\n\r\n", headers_only=True)
    mime.set_payload(children)
    return mime


def _text(text: str, kind: str = "text/plain") -> Mime:
    return _leaf(f"{kind}; charset=utf-8", text.encode(errors="replace"))


def _leaf(kind: str, data: bytes, name: str | None = None) -> Mime:
    mime = Mime(message.POLICY)
    mime.set_raw("Content-Type", kind)
    mime.set_raw("Content-Transfer-Encoding", "base64")
    if name:
        escaped = "".join(f"%{byte:02X}" for byte in name.encode(errors="replace"))
        mime.set_raw("Content-Disposition", f"attachment; filename*=utf-8''{escaped}")
    mime.set_payload(base64.b64encode(data).decode())
    return mime
