"""Runs the program that delivers an alert."""

import os
import signal
import subprocess

from tmux_lookout.errors import LookoutError
from tmux_lookout.system import text

_TIMEOUT = 30.0


def run(command: list[str], given: bytes = b"") -> None:
    """Raises LookoutError with its last line of stderr if it fails."""
    stderr = subprocess.PIPE if command[0] != "/bin/sh" else subprocess.DEVNULL
    with start(command, stdout=subprocess.DEVNULL, stderr=stderr) as process:
        try:
            _, said = process.communicate(given, timeout=_TIMEOUT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise LookoutError(f"ended after {_TIMEOUT:g} s") from None
    if process.returncode:
        raise failure(process.returncode, said or b"")


def start(command: list[str], *, stdout: int, stderr: int) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            [word.encode(errors="surrogateescape") for word in command],
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            cwd=os.path.expanduser("~"),
            start_new_session=True,
        )
    except OSError as error:
        raise LookoutError(f"cannot run {command[0]}: {error.strerror}") from error


def failure(status: int, stderr: bytes) -> LookoutError:
    last_words = stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return LookoutError(text.cut(last_words, 200) or f"exit status {status}")
