"""A home in which Gemini CLI's files are written by hand, and the processes that would own them."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from tests.adapters.gemini.replay import DEFAULTS
from tests.adapters.replaying import RecordedProcess
from tmux_lookout.adapters.base import Screen, View
from tmux_lookout.adapters.gemini.session import GeminiSession
from tmux_lookout.adapters.shared.session import Memory

START, CWD = 1_800_000_000, "/home/dev/work"
READY, WORKING, ASKING = "◇  Ready (work)", "✦  Working… (work)", "✋  Action Required (work)"
HERE = Path(__file__).parent


def screen(name):
    """One of screens/, or that of a recording with true colours."""
    path = HERE / f"screens/{name}.txt"
    path = path if path.exists() else HERE / f"recordings/0.72.0-true-colour/{name}/screen.txt"
    text = path.read_text()
    return Screen(text, max(map(len, text.splitlines())))


def iso(seconds):
    return datetime.fromtimestamp(START + seconds, UTC).isoformat(timespec="milliseconds")


class World:
    """Times are seconds after START."""

    def __init__(self, home):
        self.home, self.processes, self.typed = home, [], []
        self.folder = home / ".gemini/tmp/work"
        (self.folder / "chats").mkdir(parents=True)
        (home / ".gemini/projects.json").write_text(json.dumps({"projects": {CWD: "work"}}))

    def start(self, at, *arguments):
        facts = {"pid": 2**30 + len(self.processes), "started": START + at, "cwd": CWD}
        command = [*DEFAULTS["command"], *arguments]
        self.processes.append(RecordedProcess(DEFAULTS | facts | {"command": command}, self.home))
        return self.processes[-1]

    def session(self, process):
        return GeminiSession(process, Memory(process.identity), ())

    def observe(self, agent, at, title=READY, shown=None):
        """A process is observed once, as by `lookout list` with no watcher."""
        session = agent if isinstance(agent, GeminiSession) else self.session(agent)
        return session.observe(View(title=title, screen=shown), START + at)

    def path(self, session_id):
        return self.folder / f"chats/session-2027-01-15T08-00-{session_id[:8]}.jsonl"

    def write(self, session_id, at, *rows):
        with self.path(session_id).open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        os.utime(self.path(session_id), (START + at, START + at))

    def open(self, session_id, at):
        self.write(session_id, at, {"sessionId": session_id, "startTime": iso(at)})

    def resume(self, session_id, at):
        rows = ({"$set": {"sessionId": session_id}}, {"$set": {"lastUpdated": iso(at)}})
        self.write(session_id, at, *rows)

    def log(self, first_session, at, text):
        self.typed.append({"sessionId": first_session, "message": text, "timestamp": iso(at)})
        (path := self.folder / "logs.json").write_text(json.dumps(self.typed, indent=2))
        os.utime(path, (START + at, START + at))

    def message(self, session_id, at, kind, content, **fields):
        row = {"type": kind, "timestamp": iso(at), "content": content, **fields}
        self.write(session_id, at, row)

    def prompt(self, session_id, at, text, *, first_session=None):
        self.log(first_session or session_id, at, text)
        self.message(session_id, at + 0.1, "user", [{"text": text}])

    def reply(self, session_id, at, text, **fields):
        self.message(session_id, at, "gemini", text, model="gemini-test", **fields)
