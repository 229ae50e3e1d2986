"""Sends one notification through Apprise. Reads `[services, title, body]` as JSON on stdin."""

import json
import sys

MISSING = "Apprise is not installed: install tmux-lookout's [apprise] extra, as docs/alerts.md says"


def main() -> None:
    try:
        import apprise
    except ImportError:
        sys.exit(MISSING)
    services, title, body = json.load(sys.stdin.buffer)
    sender = apprise.Apprise()
    unknown = [
        str(number)
        for number, service in enumerate(services, 1)
        if not sender.add(service if "://" in service else apprise.AppriseConfig(service))
    ]
    # Some services refuse an empty body.
    delivered = sender.notify(body or title, title, body_format=apprise.NotifyFormat.TEXT)
    if unknown:
        sys.exit(f"Apprise does not know item {', '.join(unknown)} of @lookout-alert-apprise")
    if not delivered:
        sys.exit("Apprise could not deliver it: try the URL or the file with apprise -v")


if __name__ == "__main__":
    main()
