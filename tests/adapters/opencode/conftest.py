"""A made-up home with opencode's log and database, and stand-ins for its processes."""

import itertools
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from tests.adapters.opencode.replay import DATA, open_database
from tests.adapters.replaying import RecordedProcess
from tmux_lookout.adapters.base import Screen, View
from tmux_lookout.adapters.opencode.session import SESSION
from tmux_lookout.adapters.shared.session import Memory


class Home:
    """Its clock moves only with `now`."""

    def __init__(self, path):
        self.path, self.now = path, 1_700_000_000.0
        self.database = open_database(path)
        self.log = path / DATA / "log/opencode.log"
        self.log.touch()
        self._numbers = itertools.count(100)

    def start(self, *arguments, has_proc=True):
        return Instance(self, next(self._numbers), arguments, has_proc)

    def session(self, name, title="Fix it", parent=None):
        row = {"parent_id": parent, "title": title, "directory": "/work", "version": "1.19.5"}
        self.database.put("session", id=name, time_created=self.now * 1000, **row)

    def message(self, session, *parts, role="assistant", is_over=False, **data):
        self.now += 0.1
        name, at = f"msg_{next(self._numbers)}", self.now * 1000
        row = {"session_id": session, "time_created": at, "time_updated": at}
        data |= {"role": role, "time": {"created": at} | ({"completed": at} if is_over else {})}
        self.database.put("message", id=name, data=data, **row)
        for part in parts:
            self.database.put("part", id=next(self._numbers), message_id=name, data=part, **row)
        return name

    def call(self, tool, metadata=None, **arguments):
        state = {"status": "running", "input": arguments, "metadata": metadata}
        state["time"] = {"start": self.now * 1000}
        return {
            "type": "tool",
            "tool": tool,
            "callID": f"call_{next(self._numbers)}",
            "state": state,
        }


class Instance:
    def __init__(self, home, pid, arguments, has_proc):
        self.home, self._pid, self._position = home, pid, 0
        facts = {"pid": pid, "started": home.now, "cwd": "/work", "name": "opencode"}
        self.process = RecordedProcess(facts | {"command": ["opencode", *arguments]}, home.path)
        if has_proc:
            file = {"path": str(home.log.resolve())}
            self.process._handle.open_files = lambda: [
                SimpleNamespace(**file, position=self._position)
            ]
        self.session = SESSION(self.process, Memory(self.process.identity), ())
        home.now += 1
        self.logs('"creating instance" directory=/work')

    def logs(self, message):
        at = datetime.fromtimestamp(self.home.now + 0.001, UTC).isoformat()
        with self.home.log.open("a") as log:
            log.write(f"timestamp={at} level=INFO run=run{self._pid} message={message}\n")
            self._position = log.tell()

    def prompt(self, session):
        prompt = self.home.message(session, role="user")
        self.logs(f"loop session.id={session} step=0")
        return prompt

    def finish(self, session, text):
        part, prompt = {"type": "text", "text": text}, self.prompt(session)
        self.home.message(session, part, is_over=True, finish="stop", parentID=prompt)

    def ask(self, session, *calls):
        self.prompt(session)
        self.home.message(session, *calls)
        self.logs("asking id=per_1 permission=bash patterns=[]")

    def observe(self, title="OC | Fix it", screen=None):
        view = View(title=title, screen=screen and Screen(screen, 80))
        return self.session.observe(view, self.home.now)


@pytest.fixture
def home(tmp_path):
    made = Home(tmp_path)
    yield made
    made.database.close()
