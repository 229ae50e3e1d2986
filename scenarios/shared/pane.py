"""A pane, and the real agent in it. Each scenarios/<program>/driver.py has a subclass."""

import contextlib
import shlex
from pathlib import Path

import psutil

from rig import until
from scenarios.shared import recording
from tmux_lookout.system.processes import live

PATIENCE = 60


class Pane:
    recorded_files: tuple[str, ...] = ()
    """Patterns under the home for the files that a recording needs."""

    def __init__(self, stage, pane, pid=None):
        self.stage = stage
        self.box = stage.box
        self.pane = pane
        self.pid = pid
        self.process_facts = None
        """What a recording holds of the process. It is read early, since the process may end."""

    def is_agent(self, process):
        """Whether that psutil process of the pane is the one that lookout should list."""
        raise NotImplementedError

    def is_ready(self):
        """Whether it is at its prompt, and takes keys."""
        raise NotImplementedError

    def has_typed(self, text):
        """Whether the text has arrived in the input box, so that Enter will send it."""
        return text in self.screen

    def launch(self, *arguments):
        """Types the command into the pane's shell."""
        self.keys(shlex.join([self.stage.program, *map(str, arguments)]), "Enter")
        return self.find()

    def find(self):
        """Waits for the agent's process in the pane."""
        shell = psutil.Process(int(self.box.format("#{pane_pid}", self.pane)))

        def started():
            for process in (shell, *shell.children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    if self.is_agent(process):
                        self.pid, self.process_facts = process.pid, recording.facts_of(process)
                        return True
            return False

        self.until(started)
        return self

    def ready(self):
        self.until(self.is_ready)
        return self.find()  # by now it has its final name

    def exited(self):
        self.until(lambda: not live(self.pid))
        return self

    @property
    def screen(self):
        return self.box.tmux("capture-pane", "-p", "-t", self.pane)

    @property
    def title(self):
        return self.box.format("#{pane_title}", self.pane)

    def keys(self, *keys):
        self.box.tmux("send-keys", "-t", self.pane, *keys)

    def say(self, text):
        """Types a prompt or a slash command, and sends it."""
        self.keys("-l", text)
        self.until(lambda: self.has_typed(text))
        self.keys("Enter")

    def play(self, *steps):
        """Starts a turn in which the model takes these steps."""
        self.say(self.stage.api.script(*steps))

    def interrupt(self):
        self.keys("Escape")

    def quit(self):
        self.say("/quit")
        return self.exited()

    def describe(self):
        """What a failed scenario prints of it."""
        return f"{self.title}\n{self.screen}"

    def until(self, condition, explain=str):
        return until(condition, PATIENCE, lambda: f"{explain()}\n{self.describe()}")

    def shows(self, text):
        self.until(lambda: text in self.screen)

    def record(self, **expected):
        """Waits until `lookout list` gives it those fields, and returns its record."""
        return self.box.record(self.pid, PATIENCE, **expected)

    def evidence(self):
        """The text of each file of a recording of this moment, by its name."""
        if live(self.pid):
            self.process_facts = recording.facts_of(psutil.Process(self.pid))
        files = {"title.txt": self.title, "screen.txt": self.screen}
        files["process.json"] = recording.to_json(
            self.process_facts | {"alive": bool(live(self.pid))}
        )
        for pattern in self.recorded_files:
            for path in filter(Path.is_file, self.box.home.glob(pattern)):
                files[f"home/{path.relative_to(self.box.home)}"] = self.without_bulk(path)
        return files

    def without_bulk(self, path):
        """What a recording keeps of that file."""
        return path.read_text()
