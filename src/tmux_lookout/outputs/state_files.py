"""One JSON file for each of this machine's agents.

A watcher holds the claim on each agent in its panes. One watcher also writes the files of the rest,
and takes their claim only while it writes, so the pane's watcher always has the last word.
"""

import contextlib
import logging
import os
import time

import msgspec

from tmux_lookout.model.record import Agent, Changes, Entry
from tmux_lookout.model.times import CLAIMED_WITHIN
from tmux_lookout.outputs.claims import Claims
from tmux_lookout.system import paths, processes
from tmux_lookout.system.files import remove, write_atomically

_THE_REST = "state files of the rest"


class StateFiles:
    """One watcher's share of the files, and its listing, which names the agents in that share."""

    def __init__(self, claims: Claims, tmux_socket: str | None) -> None:
        self._claims = claims
        self._tmux_socket = tmux_socket
        self._folder = _agents_dir()
        self._listing = _listing(os.getpid())
        self._entries: dict[int, Entry] = {}
        self._written: dict[int, Agent] = {}
        self._listed: set[int] | None = None
        self._unfinished: set[int] = set()
        """To be tried again soon: newcomers, and ours that another watcher was just writing."""
        self._newcomers: dict[int, float] = {}
        """Until when each is left for the watcher of its pane to claim, if there is one."""
        self._theirs: set[int] = set()
        """Held by another watcher, which rewrites its listing when it lets go."""
        self._others_listed_at: int | None = None
        self._keeps_rest = False
        self._failing = False
        self._passes = 0

    def update(self, changes: Changes) -> None:
        if not changes:
            return
        for pid in [pid for host, pid in changes if host is None]:
            if entry := changes[None, pid]:
                if pid not in self._entries and not entry.agent.pane and self._has_other_watchers():
                    self._newcomers[pid] = time.monotonic() + CLAIMED_WITHIN
                self._entries[pid] = entry
            else:
                self._entries.pop(pid, None)
            self._sync(pid)
        self._list()

    def maintain(self, passes: int) -> None:
        """Call often, with the number of the monitor's full passes."""
        if passes != self._passes or (not self._keeps_rest and self._claims.take(_THE_REST)):
            self._passes = passes
            self._mend()
            return
        retry = list(self._unfinished)
        if self._theirs and (listed_at := paths.watchers_listed_at()) != self._others_listed_at:
            self._others_listed_at = listed_at
            retry += self._theirs
        if retry:
            for pid in retry:
                self._sync(pid)
            self._list()

    def _mend(self) -> None:
        """Puts back what was deleted, and sweeps up after watchers that were killed."""
        if self._claims.reopen():
            self._written.clear()
        self._keeps_rest = self._claims.take(_THE_REST)
        on_disk = _pids_in(self._folder)
        for pid in self._written.keys() - on_disk:
            del self._written[pid]
        for pid in (self._entries.keys() | on_disk) - self._written.keys():
            self._sync(pid)
        for pid in _dead_watchers():
            remove(_listing(pid))
        try:
            os.utime(self._listing)
        except OSError:
            self._listed = None
        self._list()

    def close(self) -> None:
        self._entries.clear()
        self._keeps_rest = False
        for pid in list(self._written):
            self._sync(pid)
        self._claims.release(_THE_REST)
        remove(self._listing)

    def _sync(self, pid: int) -> None:
        entry = self._entries.get(pid)
        in_our_pane = bool(self._tmux_socket and entry and entry.agent.pane)
        self._unfinished.discard(pid)
        self._theirs.discard(pid)
        if entry and not in_our_pane and time.monotonic() < self._newcomers.get(pid, 0):
            self._unfinished.add(pid)
            return
        self._newcomers.pop(pid, None)
        if not (in_our_pane or self._keeps_rest or pid in self._written):
            return
        if not self._claims.take(pid):
            self._written.pop(pid, None)
            (self._unfinished if in_our_pane else self._theirs).add(pid)
            return
        path = f"{self._folder}/{pid}.json"
        if entry and (in_our_pane or self._keeps_rest):
            if self._written.get(pid) != entry.agent:
                self._written[pid] = entry.agent
                if not self._write(path, entry.agent):
                    del self._written[pid]
        else:
            self._written.pop(pid, None)
            remove(path)
        if not in_our_pane:
            self._claims.release(pid)

    def _has_other_watchers(self) -> bool:
        return bool(_pids_in(paths.watchers_dir()) - {os.getpid()})

    def _list(self) -> None:
        if self._written.keys() != self._listed:
            self._listed = set(self._written)
            listing = {"pid": os.getpid(), "tmux_socket": self._tmux_socket}
            self._write(self._listing, {**listing, "agents": sorted(self._listed)})

    def _write(self, path: str, content: object) -> bool:
        try:
            write_atomically(path, msgspec.json.encode(content) + b"\n")
        except OSError as error:
            remove(path)  # no file is better than an old one
            if not self._failing:
                logging.warning("cannot write state files: %s", error)
            self._failing = True
            return False
        self._failing = False
        return True


def sweep() -> None:
    """Removes what watchers that were killed have left, and nothing that a live one has written."""
    dead, abandoned = _dead_watchers(), _pids_in(_agents_dir())
    for pid in _pids_in(paths.watchers_dir()) - dead:
        with (
            contextlib.suppress(OSError, msgspec.DecodeError),
            open(_listing(pid), "rb") as listing,
        ):
            abandoned -= set(msgspec.json.decode(listing.read())["agents"])
    if abandoned:
        with contextlib.closing(Claims()) as claims:
            for pid in filter(claims.take, abandoned):
                remove(f"{_agents_dir()}/{pid}.json")
    # Last, since this is what makes a live watcher take over the agents that it can see.
    for pid in dead:
        remove(_listing(pid))


def _agents_dir() -> str:
    return os.path.join(paths.state_dir(), "agents")


def _listing(watcher: int) -> str:
    return os.path.join(paths.watchers_dir(), f"{watcher}.json")


def _dead_watchers() -> set[int]:
    return {pid for pid in _pids_in(paths.watchers_dir()) if not processes.live(pid)}


def _pids_in(folder: str) -> set[int]:
    try:
        stems = [name.removesuffix(".json") for name in os.listdir(folder)]
    except OSError:
        return set()
    return {int(stem) for stem in stems if stem.isascii() and stem.isdigit() and len(stem) < 10}
