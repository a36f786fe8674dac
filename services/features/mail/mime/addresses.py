"""Checks and compares mail addresses, of which one can be spelled in several ways."""

import re

import idna

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = re.compile(rf"{_ATOM}(\.{_ATOM})*@[A-Za-z0-9-]{{1,63}}(\.[A-Za-z0-9-]{{1,63}})*")


def is_valid(address: str) -> bool:
    """Whether mail can be addressed to it."""
    spelled = canonical(address)
    is_plain = address.strip().rpartition("@")[0].isascii() and "=?" not in spelled
    return is_plain and len(spelled) <= 254 and bool(_ADDRESS.fullmatch(spelled))


def in_ascii(address: str) -> str:
    """The address with its domain as DNS has it. Raises `UnicodeError` if it is no domain.

    Python's own codec follows IDNA 2003, which turns weiß.example into another domain.
    """
    local, at, domain = address.rpartition("@")
    if domain.isascii():
        return address
    if len(domain) > 253:
        raise UnicodeError("The domain is too long.")
    return local + at + idna.encode(domain, uts46=True).decode()


def canonical(address: str) -> str:
    """A spelling that is the same for any case, and for both forms of an international domain."""
    try:
        return in_ascii(address.strip()).lower()
    except UnicodeError:
        return address.strip().lower()


def mailbox_key(address: str) -> str:
    """A key that is equal for addresses that reach one mailbox, such as me@ and me+shop@."""
    local, _, domain = canonical(address).rpartition("@")
    local = local.partition("+")[0]
    if domain in ("gmail.com", "googlemail.com"):
        return f"{local.replace('.', '')}@gmail.com"
    return f"{local}@{domain}"
