"""Keeps the store equal to the conversations in a server's panes, on a thread of its own."""

import contextlib
import logging
import queue
import socket
import threading
import time
from collections import deque
from typing import NamedTuple

import psutil
from msgspec.structs import replace

from tmux_lookout import adapters
from tmux_lookout.adapters.resuming import Kept
from tmux_lookout.model import wording
from tmux_lookout.model.record import Changes, Entry, Kind, State
from tmux_lookout.restore import conditions, session_file, store
from tmux_lookout.restore.session_file import StoredSession
from tmux_lookout.system import confinement, machine
from tmux_lookout.system.files import is_plain_name
from tmux_lookout.system.processes import UNREADABLE, Condition, Process
from tmux_lookout.system.secrets import mask
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import NoServer, Server, TmuxError

CLOSED_AFTER = 10.0
"""A shutdown ends an agent just as /exit does, but takes the server too within this time."""
_RETRY_AFTER = 2 * CLOSED_AFTER
_FROM_PROCESS = ("flags", "config_variable", "conditions", "doubts")


class _Leaving(NamedTuple):
    """A conversation that has left its pane, and when to decide whether it was closed."""

    due: float
    conversation: StoredSession
    was_open: bool = False


def _leaving(conversation: StoredSession, *, was_open: bool = False) -> _Leaving:
    return _Leaving(time.monotonic() + CLOSED_AFTER, conversation, was_open)


class Recorder:
    """Stores each conversation that opens in a pane, and forgets those that the user closes."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._identity = shells.server_identity(server)
        self._server_pid = int(self._identity.partition("-")[0])
        self._machine, self._host = machine.identity(), socket.gethostname()
        self._queued: dict[int, StoredSession] = {}
        self._news: queue.SimpleQueue[tuple[int, StoredSession | None] | None] = queue.SimpleQueue()
        # Only the thread uses the rest.
        self._live: dict[int, StoredSession] = {}
        self._unwritten: set[int] = set()
        self._leaving: deque[_Leaving] = deque()
        self._is_failing = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def update(self, changes: Changes) -> None:
        """Runs on the watcher's loop, so it only compares, and queues what has changed."""
        for (host, pid), entry in changes.items():
            if host:
                continue
            if not (entry and entry.agent.pane) or entry.agent.state is State.CRASHED:
                if self._queued.pop(pid, None):
                    self._news.put((pid, None))
            elif (found := self._conversation(entry)) and self._queued.get(pid) != found:
                self._queued[pid] = found
                self._news.put((pid, found))

    def close(self) -> None:
        self._news.put(None)
        self._thread.join(1)

    def _conversation(self, entry: Entry) -> StoredSession | None:
        agent = entry.agent
        adapter = adapters.installed().get(agent.program or "")
        if not (adapter and adapter.resuming and agent.kind is Kind.INTERACTIVE and entry.process):
            return None
        if not (agent.cwd and entry.config_dir and is_plain_name(agent.session_id or "")):
            return None
        return StoredSession(
            program=adapter.program,
            session_id=agent.session_id or "",
            name=wording.name(agent),
            cwd=agent.cwd,
            config_dir=entry.config_dir,
            prompted=entry.prompted,
            pid=agent.pid,
            process=entry.process,
            socket=self._server.socket,
            server=self._identity,
            pane=agent.pane or "",
            target=agent.target or "",
            machine=self._machine,
            host=self._host,
            pid_space=machine.pid_space(),
        )

    def _work(self) -> None:
        with contextlib.suppress(OSError):
            store.mark_as_watched(self._identity)
        # These may have ended while no watcher ran.
        self._leaving += map(_leaving, session_file.of_server(self._server.socket, self._identity))
        while True:
            with contextlib.suppress(queue.Empty):
                if (news := self._news.get(timeout=self._next_due_in())) is None:
                    return
                self._take(*news)
            try:
                self._store()
                self._is_failing = False
            except (OSError, TmuxError) as error:
                if not self._is_failing and isinstance(error, OSError):
                    logging.warning("cannot remember conversations: %s", error)
                self._is_failing = True

    def _next_due_in(self) -> float | None:
        if self._is_failing:
            return _RETRY_AFTER
        return max(self._leaving[0].due - time.monotonic(), 0) if self._leaving else None

    def _take(self, pid: int, new: StoredSession | None) -> None:
        old = self._live.pop(pid, None)
        new = new and replace(new, name=mask(new.name))
        if old and new and old.process == new.process:
            self._live[pid] = replace(new, **{name: getattr(old, name) for name in _FROM_PROCESS})
            if old.session_id != new.session_id:  # /clear or /resume, which no shutdown does
                self._leaving.appendleft(_Leaving(0, old))
        else:
            if old:
                self._leaving.append(_leaving(old))
            if new and (launched := _with_its_start(new, self._server_pid)):
                self._live[pid] = launched
        self._unwritten.add(pid)

    def _store(self) -> None:
        # Forgetting first: it needs no room on the disk.
        due = time.monotonic()
        if self._leaving and self._leaving[0].due <= due:
            if shells.server_identity(self._server) != self._identity:
                raise NoServer("it has not outlived them")
            holders = {each.session_id: pid for pid, each in self._live.items()}
            while self._leaving and self._leaving[0].due <= due:
                _, closed, was_open = self._leaving[0]
                if closed.session_id in holders:
                    self._unwritten.add(holders[closed.session_id])
                elif (is_open := _is_still_open(closed)) or was_open:
                    self._leaving.append(_leaving(closed, was_open=is_open))
                else:
                    session_file.forget(closed)
                self._leaving.popleft()
        for pid in list(self._unwritten):
            if pid in self._live:
                session_file.write(self._live[pid])
            self._unwritten.remove(pid)


def _is_still_open(conversation: StoredSession) -> bool:
    """Whether its process still has it, as one does that shows it as a background job."""
    if not conversation.process_runs():
        return False
    open_now = conditions.resuming(conversation.program).open_now([conversation])
    return (conversation.pid, conversation.session_id) in open_now


def _with_its_start(conversation: StoredSession, server_pid: int) -> StoredSession | None:
    """With what only its process can tell. None if that has ended."""
    try:
        process = Process(conversation.pid)
    except UNREADABLE:
        return conversation if psutil.pid_exists(conversation.pid) else None
    confined_by = ", ".join(confinement.own_confinement(process.pid, server_pid))
    found = conditions.read(conversation.program, process, conversation.cwd, server_pid)
    environment, command = process.environment(), process.command()
    if command == [] or process.condition() is Condition.DEAD:  # so what was read may be wrong
        return None
    kept = Kept(None, None, ())
    if command:
        kept = conditions.resuming(conversation.program).worth_keeping(command, environment or {})
    doubts = (
        [f"it ran in a sandbox or a wrapper, with its own {confined_by}"] if confined_by else []
    )
    return replace(
        conversation,
        flags=kept.flags,
        config_variable=kept.config_variable,
        conditions=found,
        doubts=(*doubts, *kept.doubts),
    )
