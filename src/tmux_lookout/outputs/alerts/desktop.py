"""Desktop notifications."""

import html
import shutil
import sys
from collections.abc import Iterator

from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.outputs.alerts import programs

_NOTIFIER = "osascript" if sys.platform == "darwin" else "notify-send"
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)


def notify(title: str, body: str) -> None:
    if _NOTIFIER == "osascript":
        programs.run([_NOTIFIER, "-e", _APPLESCRIPT, "--", f"lookout: {title}", body])
    else:
        # The body is markup to the desktop, and notify-send reads C escapes in it.
        body = html.escape(body, quote=False).replace("\\", "\\\\")
        programs.run([_NOTIFIER, "--app-name=lookout", "--", title, body])


def check() -> Iterator[Finding]:
    if not shutil.which(_NOTIFIER):
        cure = "install it, or set @lookout-alert to 'bell terminal'"
        yield Grade.NOTE, f"desktop alerts need {_NOTIFIER}: {cure}"
