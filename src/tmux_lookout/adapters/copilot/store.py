"""Follows the files of one Copilot process: its log, and the events of each session that it has open."""

import contextlib
import glob
import json
import os
import re
from typing import Any, NamedTuple

from tmux_lookout.adapters.copilot.events import Events
from tmux_lookout.adapters.copilot.fields import fields_of
from tmux_lookout.adapters.copilot.log import Log
from tmux_lookout.adapters.jsonl import Tail
from tmux_lookout.system.files import open_regular, read_json
from tmux_lookout.system.processes import Process

SESSIONS, OPEN_SESSIONS = "session-state", "open-sessions-state.json"
_LOG = re.compile(r".*/process-\d+-(\d+)\.log")
_HOLD = re.compile(rf".*/{SESSIONS}/([\w-]+)/inuse\.(\d+)\.hold")
_YAML_LINE = re.compile(r"^(cwd|name): (?:[|>][-+\d]*\n +)?(.*)", re.MULTILINE)
_WORKSPACE_BYTES = 8192


class Conversation(NamedTuple):
    """One of the sessions that a process has open."""

    id: str
    events: Events
    is_current: bool
    """False if its last rows are another process's, such as one that was killed."""


def events_file(folder: str, session_id: str) -> str:
    return os.path.join(folder, SESSIONS, session_id, "events.jsonl")


def _lock_file(folder: str, session_id: str, pid: int) -> str:
    return os.path.join(folder, SESSIONS, session_id, f"inuse.{pid}.lock")


def was_left_open(folder: str, session_id: str, pid: int) -> bool:
    """Whether that process, which has ended, never closed the session."""
    if os.path.exists(_lock_file(folder, session_id, pid)):
        return True
    # A resumed session has no lock until its first prompt.
    log = Tail(max(glob.glob(f"{glob.escape(folder)}/logs/process-*-{pid}.log"), default=""), Log)
    _follow(log)
    return log.reader.shown == session_id and not log.reader.is_closing


class Store:
    """The files that the process holds open say which are its own, wherever it keeps its log."""

    def __init__(self, process: Process, folder: str) -> None:
        self.shown: str | None = None
        """The id of the session in its pane."""
        self.shown_at = 0.0
        self.version: str | None = None
        self._process, self._folder = process, folder
        self._pid = process.pid  # as it knows itself, which differs in a sandbox
        self._log: Tail[Log] | None = None
        self._tails: dict[str, Tail[Events]] = {}

    def read(self) -> list[Conversation]:
        opened = self._from_log() or self._from_open_files()
        self._tails = {
            each: self._tails.get(each) or Tail(events_file(self._folder, each), Events)
            for each in opened
            if os.path.isdir(os.path.join(self._folder, SESSIONS, each))
        }
        found = []
        for each, tail in self._tails.items():
            _follow(tail)
            is_current = tail.reader.last_at >= opened[each] and not self._is_anothers(each)
            found.append(Conversation(each, tail.reader, is_current))
        return found

    def reads(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if name in ("events.jsonl", "workspace.yaml"):
            return os.path.basename(folder) in self._tails
        return name == OPEN_SESSIONS or name.endswith((f"-{self._pid}.log", f".{self._pid}.lock"))

    def is_working(self, session_id: str) -> bool:
        """Stays true between two turns that follow at once, and beside a background shell."""
        sessions = fields_of(read_json(os.path.join(self._folder, OPEN_SESSIONS)))
        return fields_of(sessions.get(session_id)).get("working") is True

    def workspace(self) -> dict[str, str]:
        """The `cwd` and the first line of the `name` of the session in its pane."""
        path = os.path.join(self._folder, SESSIONS, self.shown or "", "workspace.yaml")
        try:
            with open_regular(path) as file:
                text = file.read(_WORKSPACE_BYTES).decode(errors="replace")
        except OSError:
            return {}
        return {key: _unquoted(value) for key, value in _YAML_LINE.findall(text)}

    def was_killed(self) -> bool:
        """An orderly exit, on SIGHUP and SIGTERM too, is logged and removes the locks."""
        if self._from_log() and self._log:
            has_crashed = any(each.is_current and each.events.has_crashed for each in self.read())
            return has_crashed or not self._log.reader.is_closing
        return any(os.path.exists(_lock_file(self._folder, e, self._pid)) for e in self._tails)

    def _from_log(self) -> dict[str, float]:
        if self._log is None:
            return {}
        _follow(self._log)
        log = self._log.reader
        self.shown, self.shown_at, self.version = log.shown or self.shown, log.shown_at, log.version
        return log.opened if log.shown else {}

    def _from_open_files(self) -> dict[str, float]:
        """With a lower log level, only these tell. A resumed session has none until its first prompt."""
        held = []
        for path in filter(os.path.exists, self._process.open_files()):
            if self._log is None and (log := _LOG.fullmatch(path)):
                self._log, self._pid = Tail(path, Log), int(log[1])
            elif hold := _HOLD.fullmatch(path):
                held.append(hold[1])
        if not held and self._tails:  # it is on its way out
            held = [*self._tails]
        self.shown = held[0] if len(held) == 1 else None
        return self._from_log() or dict.fromkeys(held, self._process.started)

    def _is_anothers(self, session_id: str) -> bool:
        """Two processes can show one session. Each takes its lock with its first prompt."""
        own = _lock_file(self._folder, session_id, self._pid)
        with contextlib.suppress(OSError):
            if not os.path.exists(own):
                return any(name.startswith("inuse.") for name in os.listdir(os.path.dirname(own)))
        return False


def _follow(tail: Tail[Any]) -> None:
    with contextlib.suppress(OSError):
        tail.follow(os.stat(tail.path))


def _unquoted(value: str) -> str:
    if value.startswith('"'):
        with contextlib.suppress(ValueError):
            return str(json.loads(value)).strip().partition("\n")[0]
    is_quoted = len(value) > 1 and value[0] == value[-1] == "'"
    return value[1:-1].replace("''", "'") if is_quoted else value
