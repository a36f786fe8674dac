"""A program that sends one notification to an apprise URL."""

import sys

from gofer.services.features.notifications import worker


def send(url: str, title: str, body: str) -> None:
    import apprise

    service = apprise.Apprise()
    if not service.add(url):
        sys.exit("that is not an apprise URL, such as ntfys://ntfy.sh/TOPIC")
    if not service.notify(body, title, body_format=apprise.NotifyFormat.TEXT):
        sys.exit("the service refused it, or could not be reached")


if __name__ == "__main__":
    worker.main(send)
