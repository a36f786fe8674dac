"""A program: sends the notification on its standard input. Its errors never quote the target."""

import json
import logging
import socket
import sys
from typing import Any


def by_apprise(url: str, note: dict[str, str]) -> None:
    import apprise

    service = apprise.Apprise()
    if not service.add(url):
        sys.exit("that is not an apprise URL, such as ntfys://ntfy.sh/TOPIC")
    body = f"{note['body']}\n{note['link']}"
    if not service.notify(body, note["title"], body_format=apprise.NotifyFormat.TEXT):
        sys.exit("the service refused it, or could not be reached")


def by_push(subscription: dict[str, Any], note: dict[str, str], key: str) -> None:
    from pywebpush import WebPushException, webpush  # type: ignore[import-untyped]

    # Apple wants a contact; this one tells the push service nothing about the person.
    claims: dict[str, str | int] = {"sub": "mailto:gofer@example.com"}
    data = json.dumps(note, ensure_ascii=False)
    try:
        webpush(subscription, data, key, claims, ttl=86400, timeout=20, headers={"Urgency": "high"})
    except WebPushException as error:
        status = getattr(error.response, "status_code", None)
        gone = "the browser has unsubscribed, so turn notifications on there again"
        sys.exit(gone if status in (404, 410) else f"the push service refused it ({status})")


def keep_to_public_addresses(allowed: list[str]) -> None:
    """Checked as each connection is made, since a name or a redirect can lead elsewhere by now."""
    from gofer.services.base.outbound import is_public

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("socket.connect", "socket.sendto"):
            host = arguments[1][0] if isinstance(arguments[1], tuple) else "localhost"
            found = [str(each[4][0]) for each in socket.getaddrinfo(host, None)]
            if not all(address in allowed or is_public(address) for address in found):
                sys.exit("only the owner can connect to a private address")

    sys.addaudithook(check)


if __name__ == "__main__":
    logging.disable()
    job = json.load(sys.stdin)
    if (allowed := job.get("private")) is not None:
        keep_to_public_addresses(allowed)
    try:
        if job["kind"] == "push":
            by_push(job["target"], job["note"], job["key"])
        else:
            by_apprise(job["target"], job["note"])
    except Exception:
        sys.exit("the service could not be reached")
