"""Replays a recording of a program that is found by its process.

A recording is a folder under tests/adapters/<program>/recordings/, with:

    expected.json   `now`, and fields of the record. A `state` of null means that it is not listed,
                    and `needs_screen: true` that neither files nor title tell its group
    title.txt       the pane's title, and
    screen.txt      its text
    process.json    pid, name, command, program, cwd, environment, started, open_files, alive
    home/           the program's files, as they lay under /home/dev
"""

import json
import os
import shutil
from types import SimpleNamespace

from tmux_lookout.system.processes import Condition, Process

RECORDED_HOME = "/home/dev"


class RecordedProcess(Process):
    """Stands for the recorded process. Its pid is not its own here, so never look that up."""

    def __init__(self, facts, home):
        super().__init__(os.getpid())
        self.facts = facts
        self.pid, self.started, self.ticks = facts["pid"], facts["started"], None
        self.identity = f"{self.pid}:{int(self.started)}"
        paths = [path.replace(RECORDED_HOME, str(home)) for path in facts.get("open_files", ())]
        self._handle = SimpleNamespace(
            name=lambda: facts["name"],
            cmdline=lambda: facts["command"],
            cwd=lambda: facts["cwd"],
            environ=lambda: facts.get("environment", {}) | {"HOME": str(home)},
            open_files=lambda: [SimpleNamespace(path=path) for path in paths],
            children=list,
            uids=self._handle.uids,
        )

    def program(self):
        return self.facts.get("program")

    def terminal(self):
        return self.facts.get("terminal", "/dev/pts/1")

    def is_computing(self, now):
        return False

    def condition(self, *, may_be_reused=False):
        return Condition.RUNNING if self.facts.get("alive", True) else Condition.DEAD


def replay(recording, home, process, **defaults):
    """Lays out the files. `defaults` stand in for what process.json lacks."""
    now = json.loads((recording / "expected.json").read_text())["now"]
    if (recording / "home").is_dir():
        shutil.copytree(recording / "home", home, dirs_exist_ok=True)
    for path in home.rglob("*"):
        os.utime(path, (now - 1, now - 1))
    path = recording / "process.json"
    facts = {"pid": process.pid, "started": now - 600, "cwd": f"{RECORDED_HOME}/work", **defaults}
    return RecordedProcess(facts | (json.loads(path.read_text()) if path.exists() else {}), home)
