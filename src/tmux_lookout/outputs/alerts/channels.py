"""The ways in which an alert goes out. Each may be slow, and raises LookoutError if it fails."""

import contextlib
import html
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import msgspec

from tmux_lookout.errors import LookoutError
from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.model.record import Agent
from tmux_lookout.outputs.alerts import message
from tmux_lookout.outputs.alerts.message import Message
from tmux_lookout.system import text
from tmux_lookout.tmux.layout import Client
from tmux_lookout.tmux.options import Settings

PATIENCE = 30.0
NOTIFIER = "osascript" if sys.platform == "darwin" else "notify-send"
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)


def deliveries(
    agents: Sequence[Agent], clients: Sequence[Client], settings: Settings
) -> list[tuple[str, Callable[[], None]]]:
    """What has to be done to tell of these agents, each with its channel's name."""
    if not settings.alert:
        return []
    local = message.about(agents, detail=True)
    terminals = [client for client in clients if client.tty and not client.is_control]
    chosen: dict[str, Callable[[], None]] = {
        "bell": partial(_to_terminals, terminals, lambda _: "\a"),
        "terminal": partial(_to_terminals, terminals, partial(_sequence, local)),
        "desktop": partial(_to_desktop, local),
    }
    sends = [(name, send) for name, send in chosen.items() if name in settings.alert]
    if settings.alert_apprise:
        far = message.about(agents, detail=settings.alert_detail)
        sends.append(("apprise", partial(_to_apprise, far, settings.alert_apprise)))
    if settings.alert_command:
        shell = ["/bin/sh", "-c", settings.alert_command]
        sends += [("command", partial(_run, shell, msgspec.json.encode(a) + b"\n")) for a in agents]
    return sends


def _to_terminals(clients: Sequence[Client], sequence: Callable[[Client], str]) -> None:
    """Straight to each terminal: tmux would pass a pane's bell only to that session's clients."""
    for client in clients:
        with contextlib.suppress(OSError):  # it has just left, or takes no output
            descriptor = os.open(client.tty, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
            try:
                os.write(descriptor, sequence(client).encode())
            finally:
                os.close(descriptor)


def _sequence(said: Message, client: Client) -> str:
    """OSC 777 for the terminals that know only that; OSC 9 for the rest."""
    line = text.cut(" · ".join(filter(None, (said.title, *said.body.split("\n")))), 200)
    if client.terminal.startswith(("foot", "rxvt")):
        return f"\x1b]777;notify;lookout;{line.replace(';', '；')}\x1b\\"
    return f"\x1b]9;lookout: {line}\x1b\\"  # never a digit first, which would be another command


def _to_desktop(said: Message) -> None:
    if NOTIFIER == "osascript":
        _run([NOTIFIER, "-e", _APPLESCRIPT, "--", f"lookout: {said.title}", said.body])
    else:
        # The body is markup to the desktop, and notify-send reads C escapes in it.
        body = html.escape(said.body, quote=False).replace("\\", "\\\\")
        _run([NOTIFIER, "--app-name=lookout", "--", said.title, body])


def _to_apprise(said: Message, services: Sequence[str]) -> None:
    """In a process of its own, which is large and may hang. The URLs hold tokens: not in argv."""
    order = msgspec.json.encode([services, said.title, said.body])
    _run([sys.executable, "-P", "-m", "tmux_lookout.outputs.alerts.apprise_sender"], order)


def _run(command: list[str], given: bytes = b"") -> None:
    try:
        process = subprocess.Popen(
            [word.encode(errors="surrogateescape") for word in command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE if command[0] != "/bin/sh" else subprocess.DEVNULL,
            cwd=os.path.expanduser("~"),
            start_new_session=True,
        )
    except OSError as error:
        raise LookoutError(f"cannot run {command[0]}: {error.strerror}") from error
    with process:
        try:
            _, said = process.communicate(given, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise LookoutError(f"ended after {PATIENCE:g} s") from None
    if process.returncode:
        last_words = (said or b"").decode(errors="replace").strip().rpartition("\n")[2]
        raise LookoutError(text.cut(last_words, 200) or f"exit status {process.returncode}")


def check(settings: Settings) -> Iterator[Finding]:
    if "desktop" in settings.alert and not shutil.which(NOTIFIER):
        cure = "install it, or set @lookout-alert to 'bell terminal'"
        yield Grade.NOTE, f"desktop alerts need {NOTIFIER}: {cure}"
    if settings.alert_apprise and not importlib.util.find_spec("apprise"):
        yield Grade.FAULT, "Apprise is not installed: install tmux-lookout with its [apprise] extra"
