"""A program that sends one notification to a browser's push service."""

import json
import sys
from typing import Any

from gofer.services.features.notifications import worker

UNSUBSCRIBED = "the browser has unsubscribed, so turn notifications on there again"


def send(subscription: dict[str, Any], notification: dict[str, str], key: str) -> None:
    from pywebpush import WebPushException, webpush  # type: ignore[import-untyped]

    # Apple requires a contact. This one tells the push service nothing about the person.
    claims: dict[str, str | int] = {"sub": "mailto:gofer@example.com"}
    data = json.dumps(notification, ensure_ascii=False)
    try:
        webpush(subscription, data, key, claims, ttl=86400, timeout=20, headers={"Urgency": "high"})
    except WebPushException as error:
        status = getattr(error.response, "status_code", None)
        is_gone = status in (404, 410)
        sys.exit(UNSUBSCRIBED if is_gone else f"the push service refused it ({status})")


if __name__ == "__main__":
    worker.main(send)
