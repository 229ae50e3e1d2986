"""Waits for a click on a notification of `notify-send`, which has to keep running for that."""

import collections
import contextlib
import logging
import os
import select
import subprocess
import threading
from concurrent.futures import Future
from typing import IO

from tmux_lookout.errors import LookoutError
from tmux_lookout.outputs.alerts import programs

ACTION = "default"
"""The name that desktops give to a click on the notification itself."""
_MOST_WAITING = 10
_WAIT_FOR = 3600
_FAILS_WITHIN = 0.5
# The shell ends the notifier once its own input closes, as it does however the watcher ends.
_UNTIL_INPUT_CLOSES = '"$@" & exec >&- 2>&-; read -r _; kill $!; wait $!'
_SHOWN_WITHOUT_ACTION = b"Displaying non-interactively"
_waiting: collections.deque[subprocess.Popen[bytes]] = collections.deque()


def show(notifier: list[str], on_click: list[str]) -> None:
    """Raises LookoutError if it fails at once. A later failure goes to the log."""
    command = ["/bin/sh", "-c", _UNTIL_INPUT_CLOSES, "sh", *notifier]
    process = programs.start(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    _waiting.append(process)
    if len(_waiting) > _MOST_WAITING:
        _pipe(_waiting.popleft().stdin).close()
    outcome: Future[None] = Future()
    threading.Thread(target=_follow, args=[process, on_click, outcome], daemon=True).start()
    with contextlib.suppress(TimeoutError):
        outcome.result(_FAILS_WITHIN)
    outcome.add_done_callback(_log_failure)


def _follow(process: subprocess.Popen[bytes], on_click: list[str], outcome: Future[None]) -> None:
    stdin, stdout, stderr = map(_pipe, (process.stdin, process.stdout, process.stderr))
    with process:
        poller = select.poll()
        poller.register(stdout, select.POLLIN)
        has_news = poller.poll(_WAIT_FOR * 1000)
        clicked = os.read(stdout.fileno(), 100) if has_news else b""
        stdin.close()
        said = stderr.read()
    try:
        if clicked.strip() == ACTION.encode():
            programs.run(on_click)
        elif 0 < process.returncode < 128 and _SHOWN_WITHOUT_ACTION not in said:
            raise programs.failure(process.returncode, said)
        outcome.set_result(None)
    except LookoutError as error:
        outcome.set_exception(error)


def _pipe(file: IO[bytes] | None) -> IO[bytes]:
    assert file
    return file


def _log_failure(outcome: Future[None]) -> None:
    if error := outcome.exception():
        logging.warning("desktop alert failed: %s", error)
