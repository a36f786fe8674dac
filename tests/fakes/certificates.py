"""Certificates for the mail servers of tests. Each is a PEM file that holds its key too."""

import ssl
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from ipaddress import ip_address
from secrets import token_hex

import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def trusted_authority(folder, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "authority.pem"))
    return authority


def issued(folder, authority, name="127.0.0.1", **validity):
    path = folder / f"{token_hex(4)}.pem"
    authority.issue_cert(name, **validity).private_key_and_cert_chain_pem.write_to_path(path)
    return path


def like_proton_bridge(folder):
    """Bridge's certificate signs itself, is an authority, and names only 127.0.0.1."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1,OU=Proton Mail,O=Proton AG,C=CH")
    serial, end = x509.random_serial_number(), now + timedelta(days=20 * 365)
    place = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), serial, now, end)
        .add_extension(x509.BasicConstraints(True, None), True)
        .add_extension(place, False)
        .sign(key, hashes.SHA256())
    )
    form, path = serialization.Encoding.PEM, folder / f"{token_hex(4)}.pem"
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    path.write_bytes(key.private_bytes(form, *plain) + certificate.public_bytes(form))
    return path


def fingerprint(path):
    text = path.read_text()
    der = ssl.PEM_cert_to_DER_cert(text[text.index(ssl.PEM_HEADER) :])
    return sha256(der).digest().hex(":").upper()
