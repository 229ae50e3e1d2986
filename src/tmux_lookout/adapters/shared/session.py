"""The session of a program that is found by its process in a pane, and has no pid file."""

import contextlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping

import msgspec
from msgspec.structs import replace

from tmux_lookout.adapters.base import Observation, View, Watch
from tmux_lookout.adapters.shared.drawn import Drawn
from tmux_lookout.model.record import State
from tmux_lookout.system.processes import Process


class Memory(msgspec.Struct, omit_defaults=True):
    """What only watching can tell. The next watcher gets it, and `answer` the part in the record."""

    process: str
    """Its identity."""
    state: State | None = None
    """The one that was last observed. None before the first observation."""
    since: float | None = None
    session_id: str | None = None
    finished_at: float = 0.0
    notes: dict[str, str] = {}
    """The adapter's own. They must be short and hold no secret."""

    @classmethod
    def decode(cls, text: str, process: Process) -> "Memory":
        with contextlib.suppress(msgspec.DecodeError):
            if (memory := msgspec.json.decode(text, type=cls)).process == process.identity:
                return memory
        return cls(process.identity)


class ProcessSession(ABC):
    """One agent. A subclass reads its files, title and screen; the rest is done here.

    `show`, `answer`, `send` and `restore` make one of their own, so one observation has to do.
    A killed agent leaves its title and screen behind, and the next one in that pane finds them.
    """

    def __init__(
        self, process: Process, memory: Memory, others: Collection["ProcessSession"]
    ) -> None:
        self.pid, self.process = process.pid, process
        self.memory = memory
        """During `read`, it still holds the last observation."""
        self.others = others
        """The program's sessions in this server, this one included. Empty outside a monitor."""
        self.folders: Mapping[str, Watch] = {}
        """Those to watch while it runs. Set it in `__init__`, to folders that all sessions share."""
        self.drawn: Drawn | None = None
        """`read` sets it to the dialog that the agent waits on, if that is on `view.screen`."""
        self.version: str | None = None
        """Set it in `__init__`, as by `versions.from_npm`, or once a file tells."""
        self.environment = process.environment() or {}
        self.observed: Observation | None = None
        self._is_dead = False

    @abstractmethod
    def read(self, view: View, now: float) -> Observation:
        """Of a live agent. `version`, `memory`, `dialog` and `is_cramped` are filled in afterwards.

        So is a `since` of None, with the time at which that state or wait was first observed.
        """

    @abstractmethod
    def was_killed(self, view: View) -> bool:
        """Asked once, as it has ended. `view.title` is fresh, and None if its pane has closed."""

    @abstractmethod
    def last_message(self) -> str:
        """All of what it said last, as of the latest `read`. Empty if that is not known."""

    def prompted_at(self) -> float | None:
        """When it last took a prompt, as of the latest `read`. None if no file tells."""
        return None

    def reads(self, path: str) -> bool:
        """Whether a change to that file in one of its folders may concern it."""
        return True

    def folder_named(self, variable: str, in_home: str) -> str:
        """The folder that this variable names for the agent, or else that one in its home."""
        home = self.environment.get("HOME") or os.path.expanduser("~")
        named = self.environment.get(variable) or os.path.join(home, in_home)
        return os.path.normpath(os.path.join(self.process.cwd() or home, named))

    @property
    def wait(self) -> tuple[str, float | None] | None:
        """A value that stays equal as long as its present wait lasts."""
        return (self.memory.process, self.memory.since) if _is_wait(self.memory.state) else None

    def observe(self, view: View, now: float) -> Observation | None:
        if self._is_dead or not view.is_alive:
            if not self._is_dead and not (self.observed and self.was_killed(view)):
                self.observed = None
            self._is_dead = True
            return self.observed
        self.drawn = None
        observed, memory = self.read(view, now), self.memory
        status = observed.status
        goes_on = status.state is memory.state or (
            _is_wait(status.state) and _is_wait(memory.state)
        )
        is_first = memory.state is None
        memory.since = status.since or (memory.since if goes_on or is_first else now)
        memory.state, memory.finished_at = status.state, status.finished_at
        memory.session_id = observed.session_id
        status = replace(status, since=memory.since)
        if self.drawn and self.wait:
            dialog = (
                None if status.state is State.AWAITING_TRUST else self.drawn.as_dialog(self.wait)
            )
            status = replace(status, dialog=dialog, is_cramped=not self.drawn.fits)
        encoded = json.dumps(msgspec.to_builtins(memory))  # msgspec refuses half a surrogate pair
        self.observed = replace(observed, status=status, version=self.version, memory=encoded)
        return self.observed


def _is_wait(state: State | None) -> bool:
    return state is not None and state.startswith("awaiting_")
