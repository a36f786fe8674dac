"""Mail as real programs write it, for the tests of reading."""

import base64
import struct
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs7

from gofer.services.features.mail.mime import mail_text, message
from tests.mail import ANA, ME


def raw_mail(kind, body, subject="Hello", **headers):
    fields = {"From": ANA, "To": ME, "Subject": subject, "Content-Type": kind}
    fields |= {name.replace("_", "-"): value for name, value in headers.items()}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"{head}\r\n".encode() + (body if isinstance(body, bytes) else crlf(body))


def crlf(text):
    return text.replace("\n", "\r\n").encode()


def part(kind, data, *headers):
    head = "\n".join([f"Content-Type: {kind}", "Content-Transfer-Encoding: base64", *headers])
    return f"{head}\n\n{base64.encodebytes(data).decode()}"


def between(boundary, *parts):
    return "".join(f"--{boundary}\n{one}\n" for one in parts) + f"--{boundary}--\n"


def mixed(*parts, **headers):
    return raw_mail("multipart/mixed; boundary=b", between("b", *parts), **headers)


def signed(inner, subject="Signed", kind="application/pkcs7-mime; name=smime.p7m"):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Ana")
    dates = datetime(2020, 1, 1, tzinfo=UTC), datetime(2040, 1, 1, tzinfo=UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    signer = builder.sign(key, hashes.SHA256()), key, hashes.SHA256()
    signing = pkcs7.PKCS7SignatureBuilder().set_data(inner).add_signer(*signer)
    data = signing.sign(serialization.Encoding.DER, [pkcs7.PKCS7Options.Binary])
    return raw_mail(kind, base64.encodebytes(data), subject, Content_Transfer_Encoding="base64")


def winmail(body, name, data):
    """A winmail.dat with a plain body and one file, in Windows' Western code page."""
    attributes = [
        (1, 0x00089006, struct.pack("<I", 0x10000)),
        (1, 0x00069007, struct.pack("<II", 1252, 0)),
        (1, 0x0002800C, body.encode("cp1252") + b"\0"),
        (2, 0x00069002, bytes(14)),
        (2, 0x00018010, name.encode("cp1252") + b"\0"),
        (2, 0x0006800F, data),
    ]
    return b"\x78\x9f\x3e\x22\x01\x00" + b"".join(
        struct.pack("<BII", level, tag, len(value)) + value + struct.pack("<H", sum(value) % 65536)
        for level, tag, value in attributes
    )


def bounce(recipient, action="failed"):
    status = f"Reporting-MTA: dns; mx.example.com\n\nFinal-Recipient: rfc822; {recipient}\n"
    report = f"Content-Type: message/delivery-status\n\n{status}Action: {action}\nStatus: 5.1.1\n"
    return raw_mail(
        "multipart/report; report-type=delivery-status; boundary=b",
        between("b", "\nYour mail could not be delivered.", report),
        "Undelivered Mail Returned to Sender",
        From="Mail Delivery System <MAILER-DAEMON@example.com>",
        Auto_Submitted="auto-replied",
    )


def content_of(raw):
    return mail_text.read(message.parse(raw))
