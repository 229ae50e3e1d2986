"""A cleared environment with a throwaway home and a private tmux socket."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import threading
from pathlib import Path

import psutil

from rig.terminal import Terminal
from rig.waiting import until
from tmux_lookout.adapters.claude.simulator import SimulatedAgent

LOOKOUT = str(Path(sys.executable).with_name("lookout"))
TMUX = shutil.which(os.environ.get("LOOKOUT_TEST_TMUX", "tmux"))
IDLE_PROCESS = ("sleep", "100000")
_NEW_WINDOW = ("new-window", "-d", "-t", "main:", "-n", "agent")
# All that is on the PATH, so that nothing can run the machine's own `claude` or notifier.
_TOOLS = """awk basename bash cat chmod cut dirname echo env false find fish git grep head id ln ls
    mkdir mv printf ps readlink rm rmdir sed sh sleep sort stty tail tee touch tr true uname wc"""


class Sandbox:
    """`beside` makes a second tmux server for the same user."""

    forker = None
    """If set, it runs `lookout` where it can. Scenarios and benchmarks start the real command."""

    def __init__(self, beside=None):
        # Short, because it holds sockets.
        self.root = Path(tempfile.mkdtemp(prefix="lk", dir="/tmp")).resolve()
        self.home = beside.home if beside else self.root / "home"
        self.bin = self.root / "bin"
        self.config_dir = self.home / ".claude"
        self.state_dir = self.home / ".local/state/tmux-lookout"
        self.socket = self.root / f"tmux-{os.getuid()}" / "default"
        for folder in (self.home, self.bin, self.socket.parent):
            folder.mkdir(mode=0o700, exist_ok=True)
        for tool in _TOOLS.split():
            if path := shutil.which(tool, path=os.defpath):
                (self.bin / tool).symlink_to(path)
        (self.bin / "tmux").symlink_to(TMUX)
        (self.bin / "lookout").symlink_to(LOOKOUT)
        # A pane's shell is a login shell, and /etc/profile would give it the machine's PATH.
        (self.home / ".profile").write_text("PATH=${SANDBOX_PATH:-/nonexistent}\n")
        self.env = {
            "SANDBOX_PATH": str(self.bin),
            "HOME": str(self.home),
            "PATH": str(self.bin),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/sh",
            "TMPDIR": str(self.root),
            "TMUX_TMPDIR": str(self.root),
            "XDG_RUNTIME_DIR": str(self.root),
        }
        self._terminals = []
        self._processes = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def run(self, *command, check=True, env=None, timeout=60, **options):
        done = subprocess.run(
            [str(word) for word in command],
            env=self.env | (env or {}),
            cwd=options.pop("cwd", self.home),
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            **({} if "input" in options else {"stdin": subprocess.DEVNULL}),
            **options,
        )
        return _checked(done, check)

    def spawn(self, *command, env=None, **options):
        """A process outside tmux that ends with the sandbox."""
        options = {"stdin": subprocess.DEVNULL, "cwd": self.home, **options}
        process = subprocess.Popen(list(map(str, command)), env=self.env | (env or {}), **options)
        self._processes.append(process)
        return process

    def tmux(self, *arguments, check=True):
        done = self.run("tmux", "-u", "-S", self.socket, *arguments, check=check)
        return done.stdout.removesuffix("\n")

    def serve(self, conf="", columns=160, rows=40):
        """Starts the server with one session, `main`, which holds a shell in pane %0."""
        path = self.root / "tmux.conf"
        path.write_text(conf)
        self.tmux("-f", path, "new-session", "-d", "-s", "main", "-x", columns, "-y", rows)
        return self

    def format(self, text, target=None):
        return self.tmux("display-message", "-p", *(("-t", target) if target else ()), text)

    def expect(self, text, value, target=None, timeout=10):
        """Waits until the format `text` expands to `value`."""
        until(
            lambda: self.format(text, target) == value,
            timeout,
            lambda: f"{text} is {self.format(text, target)!r}, not {value!r}\n{self.log()}",
        )

    def customize_python(self, source):
        """Has each Python that starts from now on run `source` first."""
        folder = self.root / "site"
        folder.mkdir(exist_ok=True)
        (folder / "sitecustomize.py").write_text(textwrap.dedent(source))
        self.env["PYTHONPATH"] = str(folder)

    def events(self, *arguments):
        """Starts `lookout watch --json`. Returns a list that fills as it prints, once it is ready."""
        process = self.spawn(LOOKOUT, "watch", "--json", *arguments, stdout=subprocess.PIPE)
        events = []

        def read():
            with process.stdout:
                events.extend(map(json.loads, process.stdout))

        threading.Thread(target=read, daemon=True).start()
        until(lambda: {"event": "ready"} in events)
        return events

    def terminal(self, *command, columns=160, rows=40):
        self._terminals.append(Terminal(command, self.env, columns, rows))
        return self._terminals[-1]

    def attach(self, session="main", columns=160, rows=40):
        command = ("tmux", "-S", self.socket, "attach", "-t", session)
        client = self.terminal(*command, columns=columns, rows=rows)
        client.until(lambda: self.pane_of(client))
        return client

    def pane_of(self, client):
        rows = self.tmux("list-clients", "-F", "#{client_tty} #{pane_id}").splitlines()
        return dict(row.split(" ") for row in rows).get(client.tty)

    def lookout(self, *arguments, check=True, env=None, timeout=60, **options):
        words, whole_env = list(map(str, arguments)), self.env | (env or {})
        if options or not (self.forker and self.forker.can_run(words, whole_env)):
            return self.run(LOOKOUT, *words, check=check, env=env, timeout=timeout, **options)
        return _checked(self.forker.run(words, whole_env, self.home, timeout), check)

    def records(self):
        return json.loads(self.lookout("list", "--json").stdout)

    def record(self, pid, timeout=10, **expected):
        """Waits until `lookout list` gives that agent those fields, and returns its record."""

        def matching():
            found = (r for r in self.records() if r["pid"] == pid)
            return next((r for r in found if expected.items() <= r.items()), None)

        return until(matching, timeout, lambda: f"{pid} {expected}\n{self.records()}\n{self.log()}")

    def agent(self, name, status="idle", *, where=_NEW_WINDOW, **fields):
        """A simulated agent with `.pane`, made by the tmux command `where`, or outside tmux."""
        if where:
            pane, pid = self.tmux(*where, "-PF", "#{pane_id} #{pane_pid}", *IDLE_PROCESS).split()
        else:
            pane, pid = None, self.spawn(*IDLE_PROCESS).pid
        config_dir = fields.pop("config_dir", self.config_dir)
        cwd = fields.pop("cwd", "/home/dev/project")
        agent = SimulatedAgent(config_dir, int(pid), name, cwd, **fields)
        agent.pane = pane
        if status == "waiting":
            agent.wait()
        elif status:
            agent.set(status)
        return agent

    def watcher(self):
        """The watcher's process, or None."""
        for child in psutil.Process(int(self.format("#{pid}"))).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                is_watcher = "tmux_lookout.watcher" in child.cmdline()
                if is_watcher and child.parent().name() == "sh":
                    return child
        return None

    def log(self):
        path = self.state_dir / "lookout.log"
        return path.read_text() if path.is_file() else ""

    def close(self):
        ours = []
        if pid := self.tmux("display-message", "-p", "#{pid}", check=False):
            with contextlib.suppress(psutil.Error):
                ours = psutil.Process(int(pid)).children(recursive=True)
            self.tmux("kill-server", check=False)
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                if process.poll() is None:
                    ours += psutil.Process(process.pid).children(recursive=True)
            process.kill()
            process.wait()
        for process in ours:
            with contextlib.suppress(psutil.Error):
                process.kill()
        for terminal in self._terminals:
            terminal.close()
        shutil.rmtree(self.root, ignore_errors=True)


def _checked(done, check):
    assert not check or done.returncode == 0, f"{done.args}: {done.stderr}{done.stdout}"
    return done
