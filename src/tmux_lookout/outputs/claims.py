"""Shares work between watchers. A claim is a lock on one byte of a file, so it ends with its owner."""

import contextlib
import fcntl
import os
import zlib

from tmux_lookout.system import paths

_FIRST_DUTY = 1 << 32  # the bytes below are pids


class Claims:
    """The agents and duties that this process has to itself, among the user's watchers.

    With no file to lock, every claim succeeds: better to alert twice than never.
    """

    def __init__(self) -> None:
        self._descriptor: int | None = None
        self.reopen()

    def reopen(self) -> bool:
        """True if the file was deleted or could not be had before, so that all claims are lost."""
        path = os.path.join(paths.state_dir(), "claims.lock")
        with contextlib.suppress(OSError):
            if self._descriptor is not None and os.fstat(self._descriptor).st_nlink:
                return False
            os.makedirs(paths.state_dir(), mode=0o700, exist_ok=True)
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            self.close()
            self._descriptor = descriptor
            return True
        return False

    def take(self, what: int | str) -> bool:
        """Claims a pid or a named duty. False if another watcher has it."""
        return self._lock(what, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def release(self, what: int | str) -> None:
        self._lock(what, fcntl.LOCK_UN)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        self._descriptor = None

    def _lock(self, what: int | str, how: int) -> bool:
        byte = what if isinstance(what, int) else _FIRST_DUTY + zlib.crc32(what.encode())
        try:
            if self._descriptor is not None:
                fcntl.lockf(self._descriptor, how, 1, byte)
        except OSError as error:  # any other comes from a file system without locks
            return not isinstance(error, BlockingIOError | PermissionError)
        return True
