"""Follows one host's agents on a thread, and connects again when the link is lost."""

import contextlib
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from tmux_lookout.ipc.protocol import Absence
from tmux_lookout.model.record import Entry, Group
from tmux_lookout.remote import wire
from tmux_lookout.remote.ssh import Channel, Host, Lost

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0
# A smaller difference between the clocks may be only the time on the wire.
_LEAST_SKEW = 1.0


class Report(NamedTuple):
    """A host's agents by pid, or why there are none. It is replaced, never changed."""

    entries: dict[int, Entry]
    absence: Absence | None = None


class Follower:
    """Keeps one host's report current. Its thread calls `notify` when there is a new one."""

    def __init__(self, host: Host, tmux_socket: str, notify: Callable[[], None]) -> None:
        self.host = host
        self._tmux_socket = tmux_socket
        self._notify = notify
        self._is_notified = False
        self._report = Report({}, Absence(False, f"{host.name} has not answered yet"))
        self._beginnings: dict[int, tuple[float, float]] = {}
        """When each agent's state began, by the host's clock and by ours."""
        self._news_since = 0.0
        """By the host's clock. A host with no watcher counts turns from then on as done."""
        self._seen: dict[int, float] = {}
        """Turns that were seen before the link was lost, which such a host has forgotten."""
        self._channel: Channel | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._keep_following, daemon=True).start()

    def take(self) -> Report:
        """`notify` is called once between two of these, so its calls cannot pile up."""
        self._is_notified = False
        return self._report

    def close(self) -> None:
        self._closed.set()
        if channel := self._channel:
            channel.interrupt()

    def _keep_following(self) -> None:
        pause = _FIRST_PAUSE
        while True:
            began = time.monotonic()
            try:
                with contextlib.closing(
                    Channel(self.host, "stream", str(int(self._news_since)))
                ) as self._channel:
                    if not self._closed.is_set():
                        self._follow(self._channel)
            except Lost as error:
                self._remember_turns()
                self._publish(Report({}, Absence(True, f"{self.host.name} is lost: {error}")))
            if time.monotonic() - began > _LONGEST_PAUSE:  # the link was steady
                pause = _FIRST_PAUSE
            if self._closed.wait(pause):
                return
            pause = min(pause * 2, _LONGEST_PAUSE)

    def _follow(self, channel: Channel) -> None:
        batch: dict[int, Entry | None] = {}
        is_this_server = False
        while True:
            match channel.receive():
                case wire.Hello(server) if server:
                    is_this_server = server == wire.identity(self._tmux_socket)
                case wire.Put(entry) if not is_this_server and _is_its_own(entry):
                    batch[entry.agent.pid] = entry
                case wire.Gone(pid):
                    batch[pid] = None
                case wire.Beat(now):
                    if batch or self._report.absence:
                        self._apply(batch, skew=time.time() - now)
                    batch, self._news_since = {}, min(max(now, 0), 2**40)
            if len(batch) > 2 * wire.MAX_AGENTS or len(self._report.entries) > wire.MAX_AGENTS:
                raise Lost(f"it reports over {wire.MAX_AGENTS} agents: run lookout list there")

    def _apply(self, batch: dict[int, Entry | None], skew: float) -> None:
        changes = {pid: entry and self._as_ours(entry, skew) for pid, entry in batch.items()}
        entries = {pid: entry for pid, entry in (self._report.entries | changes).items() if entry}
        self._publish(Report(entries))
        for pid in self._beginnings.keys() - entries:
            del self._beginnings[pid]
            self._seen.pop(pid, None)

    def _as_ours(self, entry: Entry, skew: float) -> Entry:
        """Moves its time to our clock only once, so that a reconnect leaves the same wait."""
        pid, began = entry.agent.pid, entry.began
        if self._seen.get(pid, -1) != began or entry.agent.group is not Group.DONE:
            self._seen.pop(pid, None)
        if began is not None:
            if pid not in self._beginnings or self._beginnings[pid][0] != began:
                ours = began + (skew if abs(skew) >= _LEAST_SKEW else 0)
                self._beginnings[pid] = began, max(min(ours, time.time()), 0)
            began = self._beginnings[pid][1]
        since = None if began is None else datetime.fromtimestamp(int(began), UTC)
        group = Group.IDLE if pid in self._seen else entry.agent.group
        agent = replace(entry.agent, host=self.host.name, since=since, group=group)
        return replace(entry, agent=agent, began=began, counted=True, snoozed=False)

    def _remember_turns(self) -> None:
        for pid, (began, _) in self._beginnings.items():
            match (entry := self._report.entries.get(pid)) and entry.agent.group:
                case Group.DONE:
                    self._news_since = min(self._news_since, began - 1)
                case Group.IDLE:
                    self._seen[pid] = began

    def _publish(self, report: Report) -> None:
        before, self._report = self._report, report
        if report != before and not self._is_notified:
            self._is_notified = True
            self._notify()


def _is_its_own(entry: Entry) -> bool:
    return entry.agent.host is None and 0 < entry.agent.pid < 2**31
