"""Makes the adapter of a program that is found by its process in a pane.

The program's package has three more modules: `session.py` defines `SESSION`, a `ProcessSession`
class; `answering.py` `ANSWERING`, a `SessionAnswering`; and `resuming.py` `RESUMING`, a
`ResumeByFlags`. Each is imported when it is first needed, so a program that does not run costs nothing.
"""

import importlib
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import psutil

from tmux_lookout.adapters.answering import Answering
from tmux_lookout.adapters.base import Adapter, Session, Source, View, Watch
from tmux_lookout.adapters.resuming import Resuming
from tmux_lookout.adapters.shared import versions
from tmux_lookout.adapters.shared.session import Memory, ProcessSession
from tmux_lookout.errors import Refused
from tmux_lookout.model.finding import Finding
from tmux_lookout.model.record import Entry
from tmux_lookout.system import processes
from tmux_lookout.system.processes import Process


class _Program(NamedTuple):
    package: str
    name: str
    tested: tuple[str, ...]
    is_agent: Callable[[Process], bool]

    def part(self, name: str) -> Any:
        module = importlib.import_module(f"tmux_lookout.adapters.{self.package}.{name}")
        return getattr(module, name.upper())

    def session(
        self, process: Process, memory: Memory, others: Collection[ProcessSession] = ()
    ) -> ProcessSession:
        session: ProcessSession = self.part("session")(process, memory, others)
        return session


def by_process(
    program: str,
    *,
    name: str,
    tested: tuple[str, ...],
    is_agent: Callable[[Process], bool],
    title: str | None = None,
) -> Adapter:
    """`is_agent` is asked about every process in a pane, so it should start with the name."""
    parts = _Program(program, name, tested, is_agent)
    return Adapter(
        program=program,
        tested=tested,
        source=partial(_ProcessSource, parts),
        title=title,
        answering=partial(_answering, parts),
        resuming=partial(_resuming, parts),
    )


class _ProcessSource(Source):
    """Holds a session for each of the program's agents, and watches their folders while they run."""

    def __init__(self, program: _Program, memories: Mapping[int, str]) -> None:
        self._program = program
        self._memories = dict(memories)
        self._sessions: dict[int, ProcessSession] = {}

    def folders(self, named: Collection[str]) -> Mapping[str, Watch]:
        return {path: w for each in self._sessions.values() for path, w in each.folders.items()}

    def on_file(self, folder: str, path: str | None) -> Iterable[Session]:
        there = (each for each in self._sessions.values() if folder in each.folders)
        return [each for each in there if path is None or each.reads(path)]

    def on_process(self, process: Process, title: str) -> Iterator[Session]:
        session = self._sessions.get(process.pid)
        if session and session.process.identity == process.identity:
            yield session
        elif self._program.is_agent(process):
            memory = Memory.decode(self._memories.pop(process.pid, ""), process)
            session = self._program.session(process, memory, self._sessions.values())
            self._sessions[process.pid] = session
            self.revision += 1
            yield session

    def forget(self, session: Session) -> None:
        if self._sessions.get(session.pid) is session:
            del self._sessions[session.pid]
            self.revision += 1

    def check(self) -> Iterator[Finding]:
        for version in sorted({each.version or "" for each in self._sessions.values()}):
            yield versions.finding(self._program.name, version, self._program.tested)


def _answering(program: _Program, entry: Entry, look: Callable[[], View]) -> Answering:
    agent, process = entry.agent, processes.live(entry.agent.pid)
    if process is None or process.identity != entry.process:
        raise Refused("its process has ended", "see lookout list")
    memory = Memory(process.identity, agent.state, entry.began, agent.session_id)
    answering: Answering = program.part("answering")(program.session(process, memory), look)
    return answering


def _resuming(program: _Program) -> Resuming:
    resuming: Resuming = program.part("resuming")(partial(_open_now, program))
    return resuming


def _open_now(program: _Program) -> list[tuple[int, str | None]]:
    """Each agent of this machine that can tell its session without its pane."""
    found: list[tuple[int, str | None]] = []
    for process in filter(None, map(processes.live, psutil.pids())):
        if program.is_agent(process):
            observed = program.session(process, Memory(process.identity)).observe(
                View(), time.time()
            )
            if observed and observed.session_id:
                found.append((process.pid, observed.session_id))
    return found
