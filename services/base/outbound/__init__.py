"""Requests to addresses from outside. They reach a private one only if the owner named it.

An error names the host alone, since the rest of an address can be a secret.
"""

from gofer.services.base.outbound.addresses import is_public, origin, parsed
from gofer.services.base.outbound.requests import FetchResult, Signature, fetch

__all__ = ["FetchResult", "Signature", "fetch", "is_public", "origin", "parsed"]
