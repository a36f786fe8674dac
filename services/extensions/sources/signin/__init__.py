"""Signs in to sources: takes what a person enters, stores it, and signs requests with it."""

import logging

from gofer.services.extensions.sources.signin.providers import built_in
from gofer.services.extensions.sources.signin.signins import SignIns

__all__ = ["SignIns", "built_in"]

# Below this level, the HTTP libraries log addresses and response headers, which can hold a secret.
for _name in ("httpx2", "httpcore2"):
    logging.getLogger(_name).setLevel(logging.WARNING)
