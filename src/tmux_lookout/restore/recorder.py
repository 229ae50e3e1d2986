"""Keeps the store equal to the conversations in a server's panes, on a thread of its own."""

import contextlib
import logging
import queue
import sched
import socket
import threading
from collections.abc import Callable
from functools import partial

import psutil
from msgspec.structs import replace

from tmux_lookout import adapters
from tmux_lookout.adapters.resuming import Kept
from tmux_lookout.errors import LookoutError
from tmux_lookout.model import wording
from tmux_lookout.model.record import Changes, Entry, Kind, State
from tmux_lookout.restore import conditions, store
from tmux_lookout.restore.session_file import StoredSession, resuming
from tmux_lookout.system import confinement, machine
from tmux_lookout.system.files import is_plain_name
from tmux_lookout.system.processes import UNREADABLE, Condition, Process
from tmux_lookout.system.secrets import mask
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import Server

CLOSED_AFTER = 10.0
"""A shutdown ends an agent just as /exit does, but takes the server too within this time."""
_RETRY_AFTER = 2 * CLOSED_AFTER
_FROM_PROCESS = ("flags", "config_variable", "conditions", "doubts")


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
        self._tasks = sched.scheduler()
        self._is_failing = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def update(self, changes: Changes) -> None:
        """Runs on the watcher's loop, so it only compares, and queues what has changed."""
        for (host, pid), entry in changes.items():
            if host:
                continue
            is_open = entry and entry.agent.pane and entry.agent.session_id
            if not (entry and is_open) or entry.agent.state is State.CRASHED:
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
        if agent.lead:  # only its lead can start a teammate
            return None
        if not (agent.cwd and entry.config_dir and is_plain_name(agent.session_id or "")):
            return None
        return StoredSession(
            program=adapter.program,
            session_id=agent.session_id or "",
            name=wording.name(agent),
            cwd=agent.cwd,
            config_dir=entry.config_dir,
            mode=agent.mode,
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
        for each in store.of_server(self._server.socket, self._identity):
            self._after(CLOSED_AFTER, partial(self._forget_if_closed, each))
        while True:
            with contextlib.suppress(queue.Empty):
                if (news := self._news.get(timeout=self._tasks.run(blocking=False))) is None:
                    return
                self._take(*news)

    def _after(self, delay: float, task: Callable[[], None]) -> None:
        """Runs the task then, and again until it succeeds."""

        def attempt() -> None:
            try:
                task()
            except (OSError, LookoutError) as error:
                if isinstance(error, OSError) and not self._is_failing:
                    logging.warning("cannot remember conversations: %s", error)
                    self._is_failing = True
                self._after(_RETRY_AFTER, task)

        self._tasks.enter(delay, 0, attempt)

    def _take(self, pid: int, new: StoredSession | None) -> None:
        old = self._live.pop(pid, None)
        new = new and replace(new, name=mask(new.name))
        if old and new and old.process == new.process:
            self._live[pid] = replace(new, **{name: getattr(old, name) for name in _FROM_PROCESS})
            if old.session_id != new.session_id:  # /clear or /resume, which no shutdown does
                self._after(0, partial(self._forget_if_closed, old))
        else:
            if old:
                self._after(CLOSED_AFTER, partial(self._forget_if_closed, old))
            if new and (launched := _with_its_start(new, self._server_pid)):
                self._live[pid] = launched
        self._after(0, partial(self._write, pid))

    def _write(self, pid: int) -> None:
        if pid in self._live:
            store.write(self._live[pid])
            self._is_failing = False

    def _forget_if_closed(self, left: StoredSession, *, was_open: bool = False) -> None:
        """Decides on a conversation that has left its pane."""
        if holders := [p for p, each in self._live.items() if each.session_id == left.session_id]:
            self._write(holders[-1])
        elif (is_open := _is_still_open(left)) or was_open:
            self._after(CLOSED_AFTER, partial(self._forget_if_closed, left, was_open=is_open))
        elif shells.server_identity(self._server) == self._identity:
            store.forget(left)


def _is_still_open(conversation: StoredSession) -> bool:
    """Whether its process still has it, as one does that shows it as a background job."""
    if not conversation.process_runs():
        return False
    open_now = resuming(conversation.program).open_now([conversation])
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
        kept = resuming(conversation.program).worth_keeping(command, environment or {})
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
