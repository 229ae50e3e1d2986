"""The log: the only place where the watcher reports an error."""

import contextlib
import logging
import os
import sys
import threading
from logging.handlers import RotatingFileHandler

from tmux_lookout.system import paths

MAX_BYTES = 256 * 1024


def start() -> None:
    """Sends warnings and uncaught errors to the log, if the disk will take them."""
    logging.raiseExceptions = False
    with contextlib.suppress(OSError):
        os.makedirs(paths.state_dir(), mode=0o700, exist_ok=True)
    handler = RotatingFileHandler(
        paths.log_file(), maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8", delay=True
    )
    logging.basicConfig(handlers=[handler], format="%(asctime)s [%(process)d] %(message)s")
    sys.excepthook = lambda *error: logging.error("uncaught error", exc_info=error)
    threading.excepthook = lambda args: logging.error("uncaught error", exc_info=args.exc_value)
