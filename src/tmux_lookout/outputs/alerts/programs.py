"""Runs the program that delivers an alert."""

import os
import signal
import subprocess

from tmux_lookout.errors import LookoutError
from tmux_lookout.system import text

_TIMEOUT = 30.0


def run(command: list[str], given: bytes = b"") -> None:
    """Raises LookoutError with its last line of stderr if it fails."""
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
            _, said = process.communicate(given, timeout=_TIMEOUT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise LookoutError(f"ended after {_TIMEOUT:g} s") from None
    if process.returncode:
        last_words = (said or b"").decode(errors="replace").strip().rpartition("\n")[2]
        raise LookoutError(text.cut(last_words, 200) or f"exit status {process.returncode}")
