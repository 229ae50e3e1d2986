"""A Copilot process and its files, as a test wants them."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.adapters.replaying import RecordedProcess
from tmux_lookout.adapters.base import Screen, View
from tmux_lookout.adapters.copilot.session import CopilotSession
from tmux_lookout.adapters.shared.session import Memory

RECORDINGS = Path(__file__).parent / "recordings"
PID = 4242


def screen_of(name):
    text = (RECORDINGS / name / "screen.txt").read_text().rstrip("\n")
    return Screen(text, max(map(len, text.split("\n"))))


class Copilot:
    """Each line that is written takes a second."""

    def __init__(self, home):
        self.now = 1_800_000_000.0
        self.folder = home / ".copilot"
        self.log_file = self.folder / f"logs/process-1-{PID}.log"
        self.log_file.parent.mkdir(parents=True)
        facts = {"pid": PID, "started": self.now, "name": "MainThread", "command": ["copilot"]}
        facts |= {"cwd": "/home/dev/work", "open_files": [str(self.log_file)]}
        self.process = RecordedProcess(facts, home)
        self.session = CopilotSession(self.process, Memory(self.process.identity), ())

    def show(self, session_id):
        (self.folder / "session-state" / session_id).mkdir(parents=True, exist_ok=True)
        self.log(f"Registering foreground session: {session_id}")

    def log(self, text):
        self.append(self.log_file, f"{self._stamp()} [INFO] {text}\n")

    def row(self, kind, session_id="one", agent=None, **data):
        row = {"type": kind, "data": data, "timestamp": self._stamp(), "agentId": agent}
        self.append(self.events(session_id), json.dumps(row) + "\n")

    def events(self, session_id="one"):
        return self.folder / "session-state" / session_id / "events.jsonl"

    def append(self, path, text):
        with path.open("a") as file:
            file.write(text)

    def prompt(self, session_id="one"):
        self.row("user.message", session_id, content="Go")
        self.row("assistant.turn_start", session_id)

    def finish(self, session_id="one", text="Done."):
        self.row("assistant.message", session_id, content=text, toolRequests=[])
        self.row("assistant.turn_end", session_id)

    def ask(self, command, session_id="one", **data):
        asked = {"kind": "shell", "fullCommandText": command} | data.pop("asked", {})
        request_id = f"r{self.now}"
        self.row(
            "permission.requested",
            session_id,
            requestId=request_id,
            permissionRequest=asked,
            **data,
        )

    def set_working(self, is_working):
        state = {"one": {"working": is_working}}
        (self.folder / "open-sessions-state.json").write_text(json.dumps(state))

    def observe(self, screen=None, later=0):
        return self.session.observe(View(screen=screen and screen_of(screen)), self.now + later)

    def status(self, screen=None, later=0):
        return self.observe(screen, later).status

    def _stamp(self):
        self.now += 1
        return datetime.fromtimestamp(self.now, UTC).isoformat()


@pytest.fixture
def copilot(tmp_path):
    """In a turn of its session `one`."""
    copilot = Copilot(tmp_path)
    copilot.show("one")
    copilot.prompt()
    return copilot
