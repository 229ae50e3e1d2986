import json
import os
import time
import uuid
from datetime import UTC, datetime

import pytest

from tests.adapters.codex.replay import NO_PROCESS
from tests.adapters.replaying import RecordedProcess
from tmux_lookout.adapters.base import Screen, View
from tmux_lookout.adapters.codex.session import CodexSession
from tmux_lookout.adapters.shared.session import Memory

WORK = "/home/dev/work"


class Home:
    """A config folder, and a clock."""

    def __init__(self, path):
        self.path, self.folder, self.now = path, path / ".codex", time.time()
        (self.folder / "thread-writer-locks").mkdir(parents=True)

    def process(self, *arguments, age=60, **facts):
        usual = {"pid": NO_PROCESS, "name": "codex", "program": "/usr/bin/codex", "cwd": WORK}
        usual |= {"command": ["codex", *arguments], "started": self.now - age}
        return RecordedProcess(usual | facts, self.path)

    def agent(self, *arguments, **facts):
        return Agent(self, self.process(*arguments, **facts))

    def thread(self, name="Cache", prompt="Add a cache", **settings):
        """One that is loaded, in its first turn."""
        thread = Thread(self, settings)
        thread.begin(prompt)
        if name:
            thread.rename(name)
        return thread


class Thread:
    def __init__(self, home, settings):
        self.home = home
        self.id = str(uuid.UUID(f"{int(home.now * 1000):012x}{uuid.uuid4().hex[12:]}"))
        self.lock = home.folder / f"thread-writer-locks/{self.id}.lock"
        self.lock.touch()
        self.path = home.folder / time.strftime(f"sessions/%Y/%m/%d/rollout-1-{self.id}.jsonl")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.row("session_meta", source=settings.pop("source", "cli"))
        writable = {"file_system": {"entries": [{"access": "read"}, {"access": "write"}]}}
        usual = {"cwd": WORK, "model": "gpt", "approval_policy": "on-request"}
        self.settings = usual | {"permission_profile": writable} | settings

    def row(self, kind, **payload):
        stamp = datetime.fromtimestamp(self.home.now, UTC).isoformat()
        with self.path.open("a") as file:
            print(json.dumps({"timestamp": stamp, "type": kind, "payload": payload}), file=file)

    def item(self, kind, **fields):
        self.row("event_msg", type="item_completed", item={"type": kind, **fields})

    def begin(self, prompt="Go on"):
        self.home.now += 1
        self.row("event_msg", type="task_started")
        self.row("turn_context", **self.settings)
        if prompt:
            self.item("UserMessage", content=[{"text": prompt}])

    def script(self, source):
        call_id = uuid.uuid4().hex
        self.row(
            "response_item", type="custom_tool_call", call_id=call_id, name="exec", input=source
        )

    def command(self, text):
        self.script(f"text(await tools.exec_command({{cmd: {json.dumps(text)}}}));")

    def finish(self, message="It is done.", **fields):
        self.home.now += 1
        self.row("event_msg", type="task_complete", last_agent_message=message, **fields)

    def rename(self, name):
        with (index := self.home.folder / "session_index.jsonl").open("a") as file:
            print(json.dumps({"id": self.id, "thread_name": name}), file=file)
        self.home.now += 0.01
        os.utime(index, (self.home.now, self.home.now))


class Agent:
    def __init__(self, home, process):
        self.home = home
        self.session = CodexSession(process, Memory(process.identity), ())

    def observe(self, title="Cache | work", screen=None, *, columns=80, later=0):
        self.home.now += later
        view = View(title=title, screen=screen and Screen(screen, columns))
        return self.session.observe(view, self.home.now)

    def status(self, *arguments, **options):
        return self.observe(*arguments, **options).status


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)
