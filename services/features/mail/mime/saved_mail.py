"""Reads a mail that is a file: one that was attached to another, or saved as .eml."""

from gofer.services.features.mail.mime import headers, parts


def describe(data: bytes) -> str:
    mime = parts.parse(data)
    fields = {name: headers.text(mime, name) for name in ("From", "To", "Cc", "Date", "Subject")}
    head = "\n".join(f"{name}: {value}" for name, value in fields.items() if value)
    return f"{head}\n\n{parts.body(mime)}".strip()


def files_in(data: bytes) -> list[parts.File]:
    return parts.files(parts.parse(data))
