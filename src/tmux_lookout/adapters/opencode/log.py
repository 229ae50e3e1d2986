"""The log that all instances share. It tells which of them runs which session, and when it asks.

Each line names its instance by a random `run`. Lines are written in batches, up to a second late.
"""

import contextlib
import json
import os
import re
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf

from tmux_lookout.adapters.jsonl import Tail, time_in
from tmux_lookout.system.files import open_regular
from tmux_lookout.system.processes import Process

STARTS_WITHIN = 30.0
_LINE = re.compile(
    r"timestamp=(?P<time>\S+) level=\w+ run=(?P<run>\w+) (?:message=(?:"
    r"loop session\.id=(?P<session>\w+) step=(?P<step>\d+)"
    r"|asking id=\w+ permission=(?P<permission>\S+)"
    r'|"creating instance" directory=(?P<folder>.+)))?'
)
_LAST_BYTES = 64 * 1024


@dataclass(eq=False)
class Run:
    """What one instance has logged."""

    began_at: float
    folder: str | None = None
    prompts: dict[str, float] = field(default_factory=dict)
    """By session, when its latest turn began. Subagents have sessions too."""
    asked_at: float = 0.0
    asked_for: str = ""
    news: int = 0
    """Grows with each line that matters."""


class _Runs:
    """A `jsonl.RowReader`."""

    saw_prompt, is_understood = False, True

    def __init__(self) -> None:
        self.runs: dict[str, Run] = {}

    def take(self, line: bytes, written_at: float) -> bool:
        found = _LINE.match(line.decode(errors="replace")) if line.endswith(b"\n") else None
        if found and (at := time_in(found["time"])):
            with contextlib.suppress(ValueError):
                self._note(found, at)
        return False

    def miss_row(self) -> None:
        pass

    def _note(self, line: re.Match[str], at: float) -> None:
        name = line["run"]
        if name not in self.runs:  # a new dict, as another thread may be going through this one
            self.runs = self.runs | {name: Run(at)}
        run = self.runs[name]
        if line["session"]:
            if (session := line["session"]) not in run.prompts or line["step"] == "0":
                run.prompts[session] = at
        elif line["permission"]:
            run.asked_at, run.asked_for = at, line["permission"]
        elif line["folder"] and run.folder is None:
            folder = line["folder"]
            run.folder = json.loads(folder) if folder.startswith('"') else folder
        else:
            return
        run.news += 1


class Log:
    """Follows one log for all sessions."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.runs: dict[str, Run] = {}
        self._tail = Tail(path, _Runs)
        self._lock = threading.Lock()  # `show` and `answer` may run beside a monitor

    def follow(self) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._tail.follow(os.stat(self.path))
            self.runs = self._tail.reader.runs

    def run_of(self, process: Process) -> str | None:
        """Linux tells where a process last wrote, which is the end of a line of its own."""
        end = process.position_in(os.path.realpath(self.path))
        with contextlib.suppress(OSError), open_regular(self.path) as file:
            last = os.pread(file.fileno(), min(end, _LAST_BYTES), max(end - _LAST_BYTES, 0))
            line = last[:-1].rpartition(b"\n")[2].decode(errors="replace")
            if last.endswith(b"\n") and (found := _LINE.match(line)):
                return found["run"]
        return None

    def runs_begun(self, started: float, folder: str | None) -> list[str]:
        """Those of which one must be the run of a process that started then, in that folder."""
        return [
            name
            for name, run in self.runs.items()
            if run.folder == folder and 0 <= run.began_at - started < STARTS_WITHIN
        ]

    def last_to_prompt(self, session_id: str) -> tuple[Run | None, float]:
        prompts = ((run, run.prompts.get(session_id, -inf)) for run in self.runs.values())
        return max(prompts, key=lambda each: each[1], default=(None, -inf))


log_at = lru_cache(maxsize=16)(Log)
