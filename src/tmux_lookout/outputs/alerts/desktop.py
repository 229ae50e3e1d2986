"""Desktop notifications, through whichever notifier is installed."""

import functools
import html
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.outputs.alerts import clicks, programs

_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)
_ALLOW = "allow {} in System Settings > Notifications"
_ANSWERS_WITHIN = 5


def notify(title: str, body: str, on_click: list[str] | None = None) -> None:
    """If one notifier fails the next is tried, and the failure is still raised.

    `on_click` is a command, which is run on a click if the notifier can tell of one.
    """
    failures = []
    for notifier, arguments in _arguments(title, body).items():
        if shutil.which(notifier):
            try:
                _run(notifier, arguments, on_click)
                break
            except LookoutError as error:
                failures.append(f"{notifier}: {error}")
    else:
        failures = failures or [_none_installed()]
    if failures:
        raise LookoutError(failures[0])


def check() -> Iterator[Finding]:
    if shutil.which("terminal-notifier"):
        yield _check_terminal_notifier()
    elif shutil.which("osascript"):
        cure = (
            f"{_ALLOW.format('Script Editor')}, or brew install terminal-notifier, which can tell"
        )
        yield Grade.NOTE, f"macOS may drop desktop alerts in silence: {cure}"
    elif not shutil.which("notify-send"):
        yield Grade.NOTE, _none_installed()


def _run(notifier: str, arguments: list[str], on_click: list[str] | None) -> None:
    if on_click and notifier == "terminal-notifier":
        # macOS starts the command with an environment of its own.
        command = ["/usr/bin/env", f"PATH={os.environ.get('PATH', os.defpath)}", *on_click]
        programs.run([notifier, *arguments, "-execute", shlex.join(command)])
    elif on_click and notifier == "notify-send" and _takes_actions():
        clicks.show([notifier, f"--action={clicks.ACTION}=Go there", *arguments], on_click)
    else:
        programs.run([notifier, *arguments])


@functools.cache
def _takes_actions() -> bool:
    """Older versions have no such option."""
    return "--action" in _ask("--help", "notify-send")


def _arguments(title: str, body: str) -> dict[str, list[str]]:
    """Best first: terminal-notifier fails if macOS forbids it, where osascript exits with 0."""
    return {
        # It takes a value for an option or a property list, unless a backslash comes first.
        "terminal-notifier": ["-title", f"lookout: {title}", "-message", f"\\{body or title}"],
        "osascript": ["-e", _APPLESCRIPT, "--", f"lookout: {title}", body],
        # The body is markup to the desktop, and notify-send reads C escapes in it.
        "notify-send": [
            "--app-name=lookout",
            "--",
            title,
            html.escape(body, quote=False).replace("\\", "\\\\"),
        ],
    }


def _none_installed() -> str:
    notifier = "terminal-notifier" if sys.platform == "darwin" else "notify-send"
    return f"desktop alerts need {notifier}: install it, or set @lookout-alert to 'bell terminal'"


def _check_terminal_notifier() -> Finding:
    allow = _ALLOW.format("terminal-notifier")
    # Before version 3, -diagnose would post an empty notification.
    is_old = re.search(r"terminal-notifier [12]\.", _ask("-version"))
    report = "" if is_old else _ask("-diagnose")
    permission = re.search(r"authorization +(\S.*)", report)
    problem = re.search(r"Problems found:\s+- (.*)", report)
    if permission is None:
        return Grade.NOTE, f"cannot tell if desktop alerts show: {allow}, or upgrade it to 3.0"
    if problem or permission[1].strip() != "authorized":
        cause = (problem or permission)[1].rstrip(". ")
        return Grade.FAULT, f"macOS hides desktop alerts ({cause}): {allow}"
    return Grade.OK, "macOS lets terminal-notifier show desktop alerts"


def _ask(option: str, notifier: str = "terminal-notifier") -> str:
    command = [notifier, option]
    try:
        done = subprocess.run(command, input=b"", capture_output=True, timeout=_ANSWERS_WITHIN)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return (done.stdout + done.stderr).decode(errors="replace")
