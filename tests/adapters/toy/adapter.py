"""The adapter of a made-up program that has only a process, a title and a screen.

Its last line is `thinking`, `run COMMAND? [y/n]` or `finished`.
"""

import re

from tmux_lookout.adapters.base import Adapter, Observation, Source, Status
from tmux_lookout.model.call import make_call
from tmux_lookout.model.record import State


class ToySession:
    def __init__(self, process):
        self.pid, self.process = process.pid, process
        self._line, self._since = None, None

    def observe(self, view, now):
        if not view.is_alive:
            return None
        line = view.screen.text.strip().rpartition("\n")[2] if view.screen else self._line
        if line != self._line:
            self._line, self._since = line, now
        if line == "thinking":
            status = Status(State.GENERATING, self._since, progress_at=self._since)
        elif line == "finished":
            status = Status(State.IDLE_REPL, self._since, finished_at=self._since)
        elif asked := re.fullmatch(r"run (.*)\? \[y/n]", line or ""):
            status = Status(State.AWAITING_PERMISSION, self._since, call=make_call("sh", asked[1]))
        else:
            status = Status(State.UNKNOWN)
        return Observation(
            status=status,
            name=(view.title or "").partition("toy: ")[2] or "toy",
            wants_screen=True,
            wants_titles=True,
            same_titles="toy: frame ?" if (view.title or "").startswith("toy: frame ") else None,
            is_in_turn=line == "thinking",
        )


class ToySource(Source):
    def __init__(self, memories):
        self._sessions = {}

    def on_process(self, process, title):
        assert "--faulty" not in (process.command() or ())
        if title.startswith("toy: ") or "--toy" in (process.command() or ()):
            yield self._sessions.setdefault(process.identity, ToySession(process))

    def forget(self, session):
        del self._sessions[session.process.identity]


ADAPTER = Adapter(program="toy", source=ToySource, title="^toy: ")
