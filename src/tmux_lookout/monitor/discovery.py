"""Hands each adapter's source the hints that concern it: changed files, and processes in panes."""

import logging
import os
import time
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from typing import NamedTuple

import psutil

from tmux_lookout import adapters
from tmux_lookout.adapters.base import Session, Source, Terminal, Watch
from tmux_lookout.model.finding import Finding
from tmux_lookout.monitor.rules import Facts
from tmux_lookout.system import processes
from tmux_lookout.tmux.layout import Pane

# A new process may still be the shell that forked it, so it is examined again for this long.
_YOUNG_FOR = 3.0


class Found(NamedTuple):
    """A session, with where it came from."""

    program: str
    source: Source
    session: Session


class Discovery:
    """Holds one source for each adapter. `memories` are what an earlier watcher has left."""

    def __init__(self, memories: Mapping[int, Facts]) -> None:
        self.named_folders: frozenset[tuple[str, str]] = frozenset()
        """Each config folder that some environment names, after the name of its variable."""
        self._adapters = adapters.installed()
        self._sources = {
            program: adapter.source(
                {p: m.adapters_memory or "" for p, m in memories.items() if m.program == program}
            )
            for program, adapter in self._adapters.items()
        }
        self._programs_by_folder: dict[str, list[str]] = {}
        self._known_pids: set[int] = set()
        self._pane_of: dict[int, str] = {}
        self._young: dict[int, float] = {}
        self._expected_until = 0.0
        self._examined: dict[int, tuple[processes.Process, Pane]] = {}

    @property
    def has_young_processes(self) -> bool:
        return bool(self._young) or time.monotonic() < self._expected_until

    @property
    def revision(self) -> object:
        """Changes when `folders` may give others."""
        return self.named_folders, [source.revision for source in self._sources.values()]

    def expect_processes(self) -> None:
        """One may be about to start, of which no hook will tell."""
        self._expected_until = time.monotonic() + _YOUNG_FOR

    def name_folders(self, variables: Iterable[tuple[str, str]]) -> None:
        """Takes the config folders among these environment variables."""
        wanted = {adapter.folder_variable for adapter in self._adapters.values()}
        self.named_folders |= {(name, path) for name, path in variables if name in wanted and path}

    def forget_missing_folders(self) -> None:
        if not self._young:  # else a program that has just started may be about to make one
            there = (each for each in self.named_folders if os.path.isdir(each[1]))
            self.named_folders = frozenset(there)

    def folders(self, configured: Collection[str]) -> dict[str, Watch]:
        """The folders to watch, given those of @lookout-config-dirs."""
        watches: dict[str, Watch] = {}
        self._programs_by_folder = {}
        for program, source in self._sources.items():
            variable = self._adapters[program].folder_variable
            named = [path for name, path in self.named_folders if name == variable]
            for folder, watch in source.folders([*configured, *named]).items():
                watches[folder] = watch
                self._programs_by_folder.setdefault(folder, []).append(program)
        return watches

    def on_file(self, folder: str, path: str | None) -> Iterator[Found]:
        for program in self._programs_by_folder.get(folder, ()):
            yield from self._ask(program, lambda source: source.on_file(folder, path))

    def scan_processes(self, panes: Mapping[str, Pane], again: Collection[str] = ()) -> list[Found]:
        """Examines the processes that are new since the last scan, and all in the panes `again`."""
        if not panes:
            return []
        now, pids = time.monotonic(), set(psutil.pids())
        new = pids - self._known_pids
        self._young.update(dict.fromkeys(new if self._known_pids else (), now))
        self._known_pids = pids
        by_pid = {pane.pid: pane for pane in panes.values()}
        found: list[Found] = []
        self._pane_of = {pid: pane for pid, pane in self._pane_of.items() if pid in pids}
        known = (pid for pid, pane in self._pane_of.items() if pane in again)
        for pid in {*new, *self._young, *known, *(panes[pane].pid for pane in again)}:
            # A process outside the panes is none of our business.
            pane = by_pid.get(processes.lineage(pid, until=by_pid)[-1])
            if pane and (process := processes.live(pid)):
                self._pane_of[pid], self._examined[pid] = pane.id, (process, pane)
                found += self._examine(process, pane)
            else:
                self._young.pop(pid, None)
        self._young = {pid: at for pid, at in self._young.items() if now - at < _YOUNG_FOR}
        return found

    def offer_unclaimed(self, claimed: Container[str]) -> list[Found]:
        """Offers each process that was examined since the last call, unless its pane has an agent."""
        examined, self._examined = self._examined, {}
        return [
            Found(program, source, session)
            for process, pane in examined.values()
            if pane.id not in claimed
            for program, source in self._sources.items()
            for session in source.on_unclaimed(process, Terminal(pane.pid, pane.tty, pane.title))
        ]

    def check(self) -> Iterator[Finding]:
        for source in self._sources.values():
            yield from source.check()

    def _examine(self, process: processes.Process, pane: Pane) -> Iterator[Found]:
        environment = process.environment() or {}
        for program in self._sources:
            variable = self._adapters[program].folder_variable or ""
            if folder := environment.get(variable):
                whole = os.path.join(process.cwd() or "", os.path.expanduser(folder))
                self.name_folders([(variable, whole)])
            yield from self._ask(program, lambda source: source.on_process(process, pane.title))

    def _ask(self, program: str, hint: Callable[[Source], Iterable[Session]]) -> list[Found]:
        source = self._sources[program]
        try:
            return [Found(program, source, session) for session in hint(source)]
        except Exception:  # a fault in one adapter must not cost the other agents their state
            logging.exception("cannot look for %s", program)
            return []
