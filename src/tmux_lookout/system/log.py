"""The log: the only place where the watcher reports an error."""

import contextlib
import logging
import os
import sys
import threading
from logging.handlers import RotatingFileHandler

from tmux_lookout.system import paths
from tmux_lookout.system.secrets import mask

MAX_BYTES = 256 * 1024


class _Masking(logging.Formatter):
    """An error's message and its traceback may quote a command."""

    def format(self, record: logging.LogRecord) -> str:
        return mask(super().format(record))


def start() -> None:
    """Sends warnings and uncaught errors to the log, if the disk will take them."""
    logging.raiseExceptions = False
    with contextlib.suppress(OSError):
        os.makedirs(paths.state_dir(), mode=0o700, exist_ok=True)
    handler = RotatingFileHandler(
        paths.log_file(), maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8", delay=True
    )
    handler.setFormatter(_Masking("%(asctime)s [%(process)d] %(message)s"))
    logging.basicConfig(handlers=[handler])
    sys.excepthook = lambda *error: logging.error("uncaught error", exc_info=error)
    threading.excepthook = lambda args: logging.error("uncaught error", exc_info=args.exc_value)
