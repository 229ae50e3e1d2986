import contextlib
import json
import shlex
import sys
from pathlib import Path

import psutil
import pytest

from rig import until
from rig.needs import needs

# Keeps the files that Claude Code would, and notes how it was started.
CLAUDE = """
import json, os, signal, sys
from pathlib import Path
from tmux_lookout.adapters.claude.simulator import SimulatedAgent

home, variable, words = Path.home(), os.environ.get("CLAUDE_CONFIG_DIR"), sys.argv[1:]
if words == ["--version"]:
    print("2.1.358", flush=True)
    sys.exit()
if (home / "broken").exists():
    sys.exit("cannot start")
agent = SimulatedAgent(Path(variable or home / ".claude"), os.getpid(), None, os.getcwd())
if words[:1] == ["--resume"]:
    agent.fields["sessionId"] = words[1]
start = {"pid": os.getpid(), "cwd": os.getcwd(), "config": variable, "words": words}
with open(home / "starts", "a") as file:
    print(json.dumps(start | {"pane": os.environ.get("TMUX_PANE")}), file=file)
# The hangup may come just as the closed terminal has begun the exit below.
signal.signal(signal.SIGHUP, lambda *_: (agent.leave(), os._exit(0)))
try:
    agent.set("idle")
    for line in sys.stdin:
        if line == "/exit\\n":
            break
        if line == "/clear\\n":
            agent.fields["sessionId"] = "cleared-" + agent.fields["sessionId"]
        agent.prompt(line)
        agent.set("busy")
finally:
    agent.leave()
"""


class Desk:
    """A tmux server with a watcher, in which `claude` is the program above."""

    def __init__(self, box):
        self.box = box
        self.folder = box.state_dir / "conversations"
        (box.bin / "claude").write_text(f"#!{sys.executable}\n{CLAUDE}")
        (box.bin / "claude").chmod(0o755)
        (box.home / "starts").touch()
        self.serve()

    def serve(self, conf=""):
        self.box.serve("set -g @lookout-alert off\n" + conf).lookout("start")

    def open(self, folder, *flags, env=(), prompt=True, where=("new-window", "-t", "main:")):
        """An agent's record, once it is remembered. `env` may end with a wrapper's command."""
        (self.box.home / folder).mkdir(exist_ok=True)
        command = shlex.join(["env", *env, "claude", *flags]) + "; exec sh"
        cwd = str(self.box.home / folder).replace("#", "##")
        pane = self.box.tmux(*where, "-d", "-c", cwd, "-PF", "#{pane_id}", "sh", "-c", command)
        if prompt:
            self.say(pane, "hello")
        (stored,) = until(
            lambda: self.stored(pane=pane, prompted=prompt, server=self.server),
            explain=lambda: f"{self.stored()}\n{self.box.records()}\n{self.box.log()}",
        )
        return self.box.record(stored["pid"])

    @property
    def server(self):
        return self.box.format("#{pid}-#{start_time}")

    def shim(self, script):
        """Puts a script in the place of `claude`. In it, $real is the program."""
        path, real = self.box.bin / "claude", self.box.root / "real" / "claude"
        if not real.exists():
            real.parent.mkdir()
            path.rename(real)
        path.write_text(f"#!/bin/sh\nreal={real}\n{script}\n")
        path.chmod(0o755)

    def all_files(self):
        """The text of everything that lookout has written."""
        files = (path for path in self.box.state_dir.rglob("*") if path.is_file())
        return "".join(path.read_text() for path in files)

    def say(self, pane, line):
        self.box.tmux("send-keys", "-t", pane, line, "Enter")

    def stored(self, **fields):
        found = []
        for path in self.folder.glob("*.json"):
            try:
                found.append(json.loads(path.read_text()))
            except (FileNotFoundError, ValueError):
                continue
        return [each for each in found if fields.items() <= each.items()]

    def crash(self, *, power_cut=False):
        """Ends the server, and forgets the starts so far."""
        server = psutil.Process(int(self.box.format("#{pid}")))
        processes = [server, *server.children(recursive=True)]
        if power_cut:  # children first and the server at a standstill, so that none can tidy up
            server.suspend()
            for process in reversed(processes):
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        else:
            self.box.tmux("kill-server")
        until(lambda: not any(map(_runs, processes)))
        (self.box.home / "starts").write_text("")

    def restore(self, *flags, status=0):
        done = self.box.lookout("restore", *flags, check=False)
        assert done.returncode == status, done
        return done

    def starts(self):
        """How each conversation was resumed, by its session id."""
        rows = map(json.loads, Path(self.box.home, "starts").read_text().splitlines())
        resumed = [row for row in rows if row["words"][:1] == ["--resume"]]
        by_id = {row["words"][1]: row for row in resumed}
        assert len(by_id) == len(resumed), f"one was resumed twice: {resumed}"
        return by_id

    def target(self, record):
        pane = self.starts()[record["session_id"]]["pane"]
        return self.box.format("#{session_name}:#{window_index}.#{pane_index}", pane)


def _runs(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def tool():
    """Gives a command line the full path of its program, which the sandbox's PATH lacks."""

    def found(line):
        program, *arguments = shlex.split(line)
        return [needs(program), *arguments]

    return found


@pytest.fixture
def desk(box):
    return Desk(box)


@pytest.fixture
def second_desk(desk):
    """Another tmux server of the same user."""
    with type(desk.box)(beside=desk.box) as sandbox:
        yield Desk(sandbox)
