"""The agents of all the hosts in @lookout-hosts."""

import contextlib
import queue
import time
from collections.abc import Callable, Iterator
from functools import partial

from tmux_lookout.ipc.protocol import Absence
from tmux_lookout.model.finding import Finding, Grade
from tmux_lookout.model.record import Entry, Key
from tmux_lookout.remote import wire
from tmux_lookout.remote.follower import Follower, Report
from tmux_lookout.remote.ssh import Host
from tmux_lookout.tmux.options import Settings

_SNAPSHOT_WITHIN = 5.0


class Fleet:
    """Follows every host, and passes each change of a far agent to `put`.

    It belongs to one loop: `post` makes that loop call a function, and only that loop calls `put`.
    """

    def __init__(
        self,
        tmux_socket: str,
        post: Callable[[Callable[[], object]], None],
        put: Callable[[Key, Entry | None], None],
    ) -> None:
        self.absent: dict[str, Absence] = {}
        """The hosts whose agents are missing. A change makes it a new object."""
        self._tmux_socket = tmux_socket
        self._post = post
        self._put = put
        self._followers: dict[str, Follower] = {}
        self._entries: dict[str, dict[int, Entry]] = {}

    def configure(self, settings: Settings) -> None:
        wanted = [Host(name, settings.remote_command) for name in settings.hosts]
        for name, follower in list(self._followers.items()):
            if follower.host not in wanted:
                self._followers.pop(name).close()
                self._take(name)
        for host in wanted:
            if host.name not in self._followers:
                notify = partial(self._post, partial(self._take, host.name))
                self._followers[host.name] = Follower(host, self._tmux_socket, notify)
                self._take(host.name)

    def close(self) -> None:
        for follower in self._followers.values():
            follower.close()

    def _take(self, name: str) -> None:
        follower = self._followers.get(name)
        entries, absence = follower.take() if follower else Report({})
        before, self._entries[name] = self._entries.get(name, {}), entries
        for pid in before | entries:
            if before.get(pid) is not entries.get(pid):
                self._put((name, pid), entries.get(pid))
        if self.absent.get(name) != absence:
            everyone = {**self.absent, name: absence}
            self.absent = {host: each for host, each in everyone.items() if each}


def snapshot(
    tmux_socket: str, settings: Settings, patience: float = _SNAPSHOT_WITHIN
) -> tuple[list[Entry], dict[str, Absence]]:
    """Asks all the hosts at once, and leaves nothing running."""
    calls: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
    entries: dict[Key, Entry | None] = {}
    deadline = time.monotonic() + patience
    with contextlib.closing(Fleet(tmux_socket, calls.put, entries.__setitem__)) as fleet:
        fleet.configure(settings)
        with contextlib.suppress(queue.Empty):
            while not all(absence.is_lost for absence in fleet.absent.values()):
                calls.get(timeout=max(deadline - time.monotonic(), 0))()
        return list(filter(None, entries.values())), fleet.absent


def check(settings: Settings) -> Iterator[Finding]:
    entries, absent = snapshot("", settings, patience=wire.SILENCE_MEANS_LOST + 2)
    for host in settings.hosts:
        count = sum(entry.agent.host == host for entry in entries)
        if host in absent:
            yield Grade.FAULT, absent[host].message
        else:
            yield Grade.OK, f"{host} answers, with {count} agent{'s' * (count != 1)}"
