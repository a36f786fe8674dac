"""Signing in to sources: what a person enters, where it is kept, and what signs a request."""

import logging

from gofer.services.extensions.sources.signin.providers import built_in
from gofer.services.extensions.sources.signin.signins import SignIns

__all__ = ["SignIns", "built_in"]

# Below this level they log addresses and the headers of answers, where a secret can be echoed.
for _name in ("httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.WARNING)
