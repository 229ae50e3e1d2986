"""Agents for those who read them: from the watcher or, with none, from the same code run here."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator

from tmux_lookout.ipc import client
from tmux_lookout.ipc.protocol import Absence
from tmux_lookout.model.record import Changes, Entry, Key, apply_changes, in_queue_order
from tmux_lookout.system import paths

_ASK_FOR_WATCHER_EVERY = 1.0
# A killed watcher is back within this time, and knows more than we could: what the user has seen.
_RESTART_TAKES = 1.5


def snapshot(tmux_socket: str) -> list[Entry]:
    """Every agent, in queue order."""
    return agents_and_absences(tmux_socket)[0]


def agents_and_absences(
    tmux_socket: str, *, with_hosts: bool = True
) -> tuple[list[Entry], dict[str, Absence]]:
    """Every agent, and the hosts that are absent. Without `with_hosts` it starts no ssh of its own."""
    with contextlib.suppress(client.NoWatcher):
        reply = client.ask(tmux_socket, "snapshot")
        return in_queue_order(reply.entries), reply.absent
    from tmux_lookout.monitor.scan import scan  # slow to import, and mostly not needed
    from tmux_lookout.monitor.tmux_reader import TmuxReader
    from tmux_lookout.remote import fleet
    from tmux_lookout.tmux.server import Server

    tmux = TmuxReader(Server(tmux_socket))
    settings = tmux.settings()
    far, absent = fleet.snapshot(tmux_socket, settings) if with_hosts else ([], {})
    return in_queue_order([*scan(tmux, settings), *far]), absent


class Feed:
    """Iterating gives every agent, then each change. Nothing piles up behind a slow reader."""

    def __init__(
        self, tmux_socket: str, *, with_hosts: bool = True, since: float | None = None
    ) -> None:
        """With no watcher, turns that ended after `since` are `done`; by default, after now."""
        self._since = since
        self.entries: dict[Key, Entry] = {}
        self.absent: dict[str, Absence] = {}
        """The hosts whose agents are missing. A change of it gives an item, perhaps an empty one."""
        self._with_hosts = with_hosts
        self._tmux_socket = tmux_socket
        self._interrupted = threading.Event()
        self._wake: Callable[[], None] = lambda: None

    def interrupt(self) -> None:
        """Ends the iteration, from any thread."""
        self._interrupted.set()
        self._wake()

    def __iter__(self) -> Iterator[Changes]:
        """The first item comes even if it is empty. `entries` is up to date with each item."""
        absent = None
        for whole, news in self._sources():
            if whole:
                news = {**dict.fromkeys(self.entries), **news}
            changes = apply_changes(self.entries, news)
            if changes or absent != self.absent:
                absent = self.absent
                yield changes

    def _sources(self) -> Iterator[tuple[bool, Changes]]:
        """The flag says that the changes are all the agents, from a new source."""
        while not self._interrupted.is_set():
            stream, is_first = client.Connection(self._tmux_socket, "stream"), True
            self._wake = stream.interrupt
            for reply in () if self._interrupted.is_set() else stream:
                self.absent = reply.absent
                yield is_first, reply.changes
                is_first = False
            if not is_first:
                self._await_restart()
            elif not self._interrupted.is_set():
                yield from self._from_own_monitor()

    def _await_restart(self) -> None:
        """A watcher that was stopped removes its socket; one that was killed does not."""
        deadline = time.monotonic() + _RESTART_TAKES
        while os.path.exists(paths.watcher_socket(self._tmux_socket)):
            if self._has_watcher() or time.monotonic() > deadline or self._interrupted.wait(0.05):
                return

    def _from_own_monitor(self) -> Iterator[tuple[bool, Changes]]:
        from tmux_lookout.monitor.loop import Monitor
        from tmux_lookout.monitor.tmux_reader import TmuxReader
        from tmux_lookout.remote.fleet import Fleet
        from tmux_lookout.tmux.server import Server

        tmux = TmuxReader(Server(self._tmux_socket))
        monitor = Monitor(tmux, tmux.settings(), self._since or time.time(), {}, {})
        fleet = Fleet(self._tmux_socket, monitor.post, monitor.put)
        with contextlib.closing(monitor), contextlib.closing(fleet):
            self._wake = lambda: monitor.post(lambda: None)
            if self._with_hosts:
                fleet.configure(monitor.settings)
            changes, self.absent = monitor.first_entries(), fleet.absent
            yield True, changes
            asked_at = time.monotonic()
            while not self._interrupted.is_set():
                changes, self.absent = monitor.step(), fleet.absent
                yield False, changes
                if time.monotonic() - asked_at > _ASK_FOR_WATCHER_EVERY:
                    if self._has_watcher():
                        return
                    asked_at = time.monotonic()

    def _has_watcher(self) -> bool:
        return client.running_build(self._tmux_socket, patience=0.1) is not None
