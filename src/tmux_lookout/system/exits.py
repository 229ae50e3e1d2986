"""Hears at once when a process ends, where the system has pidfds."""

import os
import select
import threading
from collections.abc import Callable


class Exits:
    """Calls `on_exit` with the pid, on a thread of its own."""

    def __init__(self, on_exit: Callable[[int], None]) -> None:
        self._on_exit = on_exit
        self._descriptors: dict[int, int] = {}
        self._pids: dict[int, int] = {}
        self._poller = select.epoll() if hasattr(os, "pidfd_open") else None
        if self._poller:
            self._closing = os.eventfd(0)
            self._poller.register(self._closing, select.EPOLLIN)
            self._thread = threading.Thread(target=self._listen, args=[self._poller], daemon=True)
            self._thread.start()

    def watch(self, pid: int) -> bool:
        """False if it cannot be watched, and so has to be polled."""
        if self._poller is None:
            return False
        try:
            descriptor = os.pidfd_open(pid)
        except OSError:
            return False
        self._descriptors[pid], self._pids[descriptor] = descriptor, pid
        self._poller.register(descriptor, select.EPOLLIN | select.EPOLLONESHOT)
        return True

    def forget(self, pid: int) -> None:
        if (descriptor := self._descriptors.pop(pid, None)) is not None:
            del self._pids[descriptor]
            os.close(descriptor)

    def close(self) -> None:
        if self._poller:
            os.eventfd_write(self._closing, 1)
            self._thread.join()
            for pid in list(self._descriptors):
                self.forget(pid)
            os.close(self._closing)
            self._poller.close()

    def _listen(self, poller: "select.epoll") -> None:
        while True:
            for descriptor, _ in poller.poll():
                if descriptor == self._closing:
                    return
                if pid := self._pids.get(descriptor):
                    self._on_exit(pid)
