"""Follows one host's agents on a thread, and connects again when the link is lost."""

import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime

from msgspec.structs import replace

from tmux_lookout.ipc.client import Absence
from tmux_lookout.model.record import Changes, Entry
from tmux_lookout.remote import wire
from tmux_lookout.remote.bounds import bounded
from tmux_lookout.remote.ssh import Channel, Host, Lost

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0
_STEADY_AFTER = 30.0
# A smaller difference is the time on the wire as likely as the clocks'.
_LEAST_SKEW = 1.0


class Follower:
    """`notify` is called on another thread when there is something new to `take`."""

    def __init__(self, host: Host, tmux_socket: str, notify: Callable[[], None]) -> None:
        self.host = host
        self._tmux_socket = tmux_socket
        self._notify = notify
        self._lock = threading.Lock()
        self._untaken: Changes = {}
        self._absence: Absence | None = Absence(False, f"{host.name} has not answered yet")
        self._is_notified = False
        self._present: set[int] = set()
        self._beginnings: dict[int, tuple[float, float]] = {}
        """When each agent's state began, by their clock and by ours."""
        self._channel: Channel | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._keep_following, daemon=True).start()

    def take(self) -> tuple[Changes, Absence | None]:
        """Each agent's latest change since the last call, so nothing piles up."""
        with self._lock:
            changes, self._untaken, self._is_notified = self._untaken, {}, False
            return changes, self._absence

    def close(self) -> None:
        self._closed.set()
        if channel := self._channel:
            channel.interrupt()

    def _keep_following(self) -> None:
        pause = _FIRST_PAUSE
        while True:
            began = time.monotonic()
            try:
                with Channel(self.host, "stream") as self._channel:
                    if not self._closed.is_set():
                        self._follow(self._channel)
            except Lost as error:
                absence = Absence(True, f"{self.host.name} is lost: {error}")
                self._tell(dict.fromkeys(self._present), absence)
            if time.monotonic() - began > _STEADY_AFTER:
                pause = _FIRST_PAUSE
            if self._closed.wait(pause):
                return
            pause = min(pause * 2, _LONGEST_PAUSE)

    def _follow(self, channel: Channel) -> None:
        batch: dict[int, Entry | None] = {}
        is_here = False
        while True:
            match channel.receive():
                case wire.Hello(server):
                    is_here = server is not None and server == wire.identity(self._tmux_socket)
                case wire.Put(entry) if not is_here and _is_its_own(entry):
                    batch[entry.agent.pid] = bounded(entry)
                case wire.Gone(pid) if pid in self._present or pid in batch:
                    batch[pid] = None
                case wire.Beat(now) if batch or self._absence:
                    skew = time.time() - now
                    self._tell({p: e and self._adopt(e, skew) for p, e in batch.items()}, None)
                    batch = {}
            if len(batch) > 2 * wire.MAX_AGENTS or len(self._present) > wire.MAX_AGENTS:
                raise Lost(f"it reports over {wire.MAX_AGENTS} agents: run lookout list there")

    def _adopt(self, entry: Entry, skew: float) -> Entry:
        """Its time is moved to our clock once, so that it stays the same wait after a reconnect."""
        pid, began = entry.agent.pid, entry.began
        if began is not None:
            theirs, ours = self._beginnings.get(pid, (None, 0.0))
            if theirs != began:
                ours = began + (skew if abs(skew) >= _LEAST_SKEW else 0)
                ours = max(min(ours, time.time()), 0)
                self._beginnings[pid] = began, ours
            began = ours
        since = None if began is None else datetime.fromtimestamp(int(began), UTC)
        agent = replace(entry.agent, host=self.host.name, since=since)
        return replace(entry, agent=agent, began=began, counted=True, snoozed=False)

    def _tell(self, changes: dict[int, Entry | None], absence: Absence | None) -> None:
        self._present.difference_update(changes)
        self._present.update(pid for pid, entry in changes.items() if entry)
        if absence is None and len(self._beginnings) > len(self._present):
            self._beginnings = {p: at for p, at in self._beginnings.items() if p in self._present}
        with self._lock:
            is_news = changes or absence != self._absence
            self._untaken.update({(self.host.name, pid): each for pid, each in changes.items()})
            self._absence = absence
            if is_news and not self._is_notified:
                self._is_notified = True
                self._notify()


def _is_its_own(entry: Entry) -> bool:
    return entry.agent.host is None and 0 < entry.agent.pid < 2**31
