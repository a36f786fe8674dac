"""Makes HTTP requests to addresses that come from outside Gofer.

A private address is reached only if the owner named it. An error names the host alone, since the
rest of an address can be a secret.
"""

from gofer.services.base.outbound.addresses import is_public, origin, parsed
from gofer.services.base.outbound.requests import FetchResult, Signature, fetch

__all__ = ["FetchResult", "Signature", "fetch", "is_public", "origin", "parsed"]
