"""The demo from start to end."""

import signal
import subprocess
import sys

from tmux_lookout import feed
from tmux_lookout.demo import stage
from tmux_lookout.errors import LookoutError
from tmux_lookout.model.record import Entry


def attend() -> None:
    """Attaches this terminal, and plays until the user leaves."""
    _clean_up_on_signals()
    with stage.set_up() as demo:
        with subprocess.Popen(demo.attach_command, stderr=subprocess.PIPE, text=True) as client:
            try:
                demo.puppets.play(lambda: client.poll() is None)
            finally:
                client.terminate()
            _, complaint = client.communicate()
        if client.returncode and complaint:
            raise LookoutError(f"tmux cannot use this terminal: {complaint.strip()}")


def opening_picture() -> list[Entry]:
    _clean_up_on_signals()
    with stage.set_up() as demo:
        return feed.snapshot(demo.server.socket)


def _clean_up_on_signals() -> None:
    endings = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)

    def end(number: int, _frame: object) -> None:
        for each in endings:  # a second one must not cut the cleaning short
            signal.signal(each, signal.SIG_IGN)
        sys.exit(128 + number)

    for each in endings:
        signal.signal(each, end)
