"""Keeps the store equal to the conversations in a server's panes, on a thread of its own."""

import contextlib
import logging
import queue
import threading
import time
from collections import deque

import psutil
from msgspec.structs import replace

from tmux_lookout.model import wording
from tmux_lookout.model.record import Changes, Kind, State
from tmux_lookout.restore import store
from tmux_lookout.restore.store import StoredSession
from tmux_lookout.system.files import is_plain_name
from tmux_lookout.system.processes import Process
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import NoServer, Server, TmuxError

CLOSED_AFTER = 10.0
"""A shutdown ends an agent just as /exit does, but takes the server too within this time."""
_RETRY_AFTER = 20.0


class Recorder:
    """Stores each conversation that opens in a pane, and forgets those that the user closes."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._identity = shells.server_identity(server)
        self._queued: dict[int, StoredSession] = {}
        self._news: queue.SimpleQueue[tuple[int, StoredSession | None] | None] = queue.SimpleQueue()
        # Only the thread uses the rest.
        self._live: dict[int, StoredSession] = {}
        self._unwritten: set[int] = set()
        self._leaving: deque[tuple[float, StoredSession]] = deque()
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
                continue
            agent = entry.agent
            if agent.kind is Kind.INTERACTIVE and agent.cwd and entry.process and entry.config_dir:
                conversation = StoredSession(
                    session_id=agent.session_id or "",
                    name=wording.name(agent),
                    cwd=agent.cwd,
                    config_dir=entry.config_dir,
                    prompted=entry.prompted,
                    pid=pid,
                    process=entry.process,
                    socket=self._server.socket,
                    server=self._identity,
                    pane=agent.pane or "",
                    target=agent.target or "",
                )
                if self._queued.get(pid) != conversation and is_plain_name(conversation.session_id):
                    self._queued[pid] = conversation
                    self._news.put((pid, conversation))

    def close(self) -> None:
        self._news.put(None)
        self._thread.join(1)

    def _work(self) -> None:
        # These may have ended while no watcher ran.
        for conversation in store.of_server(self._server.socket, self._identity):
            self._leaving.append((time.monotonic() + CLOSED_AFTER, conversation))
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
        return max(self._leaving[0][0] - time.monotonic(), 0) if self._leaving else None

    def _take(self, pid: int, new: StoredSession | None) -> None:
        old = self._live.pop(pid, None)
        if old and new and old.process == new.process:
            self._live[pid] = replace(new, flags=old.flags, config_variable=old.config_variable)
            if old.session_id != new.session_id:  # /clear or /resume, which no shutdown does
                self._leaving.appendleft((0, old))
        else:
            if old:
                self._leaving.append((time.monotonic() + CLOSED_AFTER, old))
            if new and (launched := _with_launch(new)):
                self._live[pid] = launched
        self._unwritten.add(pid)

    def _store(self) -> None:
        # Forgetting first: it needs no room on the disk.
        due = time.monotonic()
        if self._leaving and self._leaving[0][0] <= due:
            if shells.server_identity(self._server) != self._identity:
                raise NoServer("it has not outlived them")
            holders = {each.session_id: pid for pid, each in self._live.items()}
            while self._leaving and self._leaving[0][0] <= due:
                closed = self._leaving[0][1]
                if closed.session_id in holders:
                    self._unwritten.add(holders[closed.session_id])
                else:
                    store.forget(closed)
                self._leaving.popleft()
        for pid in list(self._unwritten):
            if pid in self._live:
                store.write(self._live[pid])
            self._unwritten.remove(pid)


def _with_launch(conversation: StoredSession) -> StoredSession | None:
    """With what only its process can tell. None if that has ended."""
    try:
        process = Process(conversation.pid)
    except psutil.Error:
        return None
    command, environment = process.command(), process.environment()
    if command is None or environment is None:
        return conversation if psutil.pid_exists(process.pid) else None
    if not command:  # it is ending
        return None
    flags, variable = store.resuming().worth_keeping(command, environment)
    return replace(conversation, flags=flags, config_variable=variable)
