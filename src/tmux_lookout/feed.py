"""Agents for those who read them: from the watcher or, with none, from the same code run here."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator

from tmux_lookout import link, places
from tmux_lookout.agent import Changes, Entry, Key, in_queue_order

_LOOK_FOR_WATCHER_EVERY = 1.0
# A killed watcher is back within this time, and knows more than we could: what the user has seen.
_RESTART_TAKES = 1.5


def snapshot(tmux_socket: str) -> list[Entry]:
    """Everybody, in queue order."""
    with contextlib.suppress(link.NoWatcher):
        return in_queue_order(filter(None, link.snapshot(tmux_socket).values()))
    from tmux_lookout.monitor.scan import scan  # slow to import, and mostly not needed
    from tmux_lookout.tmux.server import Server

    return in_queue_order(scan(Server(tmux_socket)))


class Feed:
    """Iterating gives everybody, then each change. Nothing piles up behind a slow reader."""

    def __init__(self, tmux_socket: str) -> None:
        self.entries: dict[Key, Entry] = {}
        self._tmux_socket = tmux_socket
        self._interrupted = threading.Event()
        self._wake: Callable[[], None] = lambda: None

    def interrupt(self) -> None:
        """Ends the iteration, from any thread."""
        self._interrupted.set()
        self._wake()

    def __iter__(self) -> Iterator[Changes]:
        """The first item comes even if it is empty. `entries` is up to date with each item."""
        started = False
        for whole, news in self._sources():
            if whole:
                news = {**dict.fromkeys(self.entries), **news}
            changes = {key: entry for key, entry in news.items() if entry != self.entries.get(key)}
            for key, entry in changes.items():
                if entry:
                    self.entries[key] = entry
                else:
                    del self.entries[key]
            if changes or not started:
                started = True
                yield changes

    def _sources(self) -> Iterator[tuple[bool, Changes]]:
        """The flag says that the changes are a whole picture, from a new source."""
        while not self._interrupted.is_set():
            heard = False
            for item in self._from_watcher():
                heard = True
                yield item
            if heard:
                self._await_restart()
            elif not self._interrupted.is_set():
                yield from self._from_own_monitor()

    def _from_watcher(self) -> Iterator[tuple[bool, Changes]]:
        with contextlib.suppress(link.NoWatcher), link.Stream(self._tmux_socket) as stream:
            self._wake = stream.interrupt
            if not self._interrupted.is_set():
                for index, changes in enumerate(stream):
                    yield index == 0, changes

    def _await_restart(self) -> None:
        """A watcher that was stopped takes its socket along; one that was killed does not."""
        deadline = time.monotonic() + _RESTART_TAKES
        while os.path.exists(places.watcher_socket(self._tmux_socket)):
            if self._has_watcher() or time.monotonic() > deadline or self._interrupted.wait(0.05):
                return

    def _from_own_monitor(self) -> Iterator[tuple[bool, Changes]]:
        from tmux_lookout.monitor.loop import Monitor
        from tmux_lookout.monitor.panes import Panes
        from tmux_lookout.tmux.server import Server

        panes = Panes(Server(self._tmux_socket))
        with contextlib.closing(Monitor(panes, panes.settings(), time.time())) as monitor:
            self._wake = lambda: monitor.post(lambda: None)
            yield True, monitor.first_picture()
            looked_at = time.monotonic()
            while not self._interrupted.is_set():
                yield False, monitor.step()
                if time.monotonic() - looked_at > _LOOK_FOR_WATCHER_EVERY:
                    if self._has_watcher():
                        return
                    looked_at = time.monotonic()

    def _has_watcher(self) -> bool:
        try:
            link.ask(self._tmux_socket, link.Request("hello"), patience=0.1)
        except link.NoWatcher:
            return False
        return True
