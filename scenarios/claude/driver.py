"""Runs the real Claude Code in a sandbox's tmux server, against the fake API.

with Stage(box.serve(), "2.1.358") as stage:
    claude = stage.start("api")
    claude.play(bash("git push origin main"))
    claude.record(state="awaiting_permission", tool="Bash")
"""

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import psutil
from filelock import FileLock

from rig import until
from scenarios.claude.fake_api import FakeApi

CACHE = Path(__file__).parents[2] / ".cache" / "claude"
NPM = shutil.which("npm")
# npm needs the user's own settings, which the sandbox clears from this process.
_NPM_ENV = dict(os.environ)
_KEY = "sk-ant-made-up-for-the-fake-api-0123456789"
# Nothing on the screen or on disk tells when this is over.
_DEAF_FOR = 0.5
PATIENCE = 30


def install(version):
    """The path of that version's program, from npm on first use."""
    folder = CACHE / version
    program = folder / "node_modules" / ".bin" / "claude"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            package = f"@anthropic-ai/claude-code@{version}"
            command = [NPM, "install", "--prefix", folder, "--no-audit", "--no-fund", package]
            subprocess.run(command, env=_NPM_ENV, check=True, stdin=subprocess.DEVNULL)
            (folder / "installed").touch()
    return program


class Stage:
    """Makes `claude` on the sandbox's PATH that version, with the fake API as its model."""

    def __init__(self, box, version):
        self.box = box
        self.version = version
        self.api = FakeApi()
        settings = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [_KEY[-20:]]},
            "projects": {str(box.home / "work"): {"hasTrustDialogAccepted": True}},
        }
        (box.home / ".claude.json").write_text(json.dumps(settings))
        # In a wrapper and not in tmux's environment, so that they outlast a server's restart.
        self.variables = {
            "ANTHROPIC_API_KEY": _KEY,
            "ANTHROPIC_BASE_URL": self.api.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
            "SHELL": str(box.bin / "bash"),
        }
        self.export()

    def export(self, **variables):
        """Changes the environment of each `claude` from now on. None removes a variable."""
        self.variables = {k: v for k, v in (self.variables | variables).items() if v is not None}
        exports = "".join(f"export {k}={shlex.quote(v)}\n" for k, v in self.variables.items())
        program = shlex.quote(str(install(self.version)))
        wrapper = self.box.bin / "claude"
        wrapper.write_text(f'#!/bin/sh\n{exports}exec {program} "$@"\n')
        wrapper.chmod(0o755)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def folder(self, name, trusted=True):
        path = self.box.home / ("work" if trusted else "new") / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def configure(self, **settings):
        """Writes the user's `settings.json`, such as `tui="default"` for the classic renderer."""
        self.box.config_dir.mkdir(exist_ok=True)
        (self.box.config_dir / "settings.json").write_text(json.dumps(settings))

    def shell(self, name, *, trusted=True, size=None):
        """A new window with a shell in the folder `name`, which becomes the agent's name."""
        where = ("-d", "-t", "main:", "-c", self.folder(name, trusted))
        pane = self.box.tmux("new-window", *where, "-PF", "#{pane_id}", "bash", "--norc")
        if size:
            self.box.tmux("resize-window", "-t", pane, "-x", size[0], "-y", size[1])
        return Claude(self, pane)

    def start(self, name, *arguments, mode="manual", size=None):
        """Claude Code at its prompt, under a shell in a new window."""
        return self.shell(name, size=size).launch(*arguments, mode=mode).ready()

    def keep_border_rows(self):
        """2.1.358 can garble a job that it attaches while the row for our label resizes the pane."""
        self.box.tmux("set", "-g", "pane-border-status", "top")

    def pid_files(self):
        found = []
        for path in self.box.config_dir.glob("sessions/*.json"):
            with contextlib.suppress(OSError, ValueError):  # caught in the middle of a rewrite
                found.append(json.loads(path.read_text()))
        return found

    def close(self):
        self.end_agents()
        self.api.close()

    def end_agents(self):
        """Kills each Claude Code with the sandbox's home. Background jobs are in no pane."""
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                is_claude = Path(process.exe()).is_relative_to(CACHE.resolve())
                if is_claude and process.environ().get("HOME") == str(self.box.home):
                    tools = process.children(recursive=True)  # which have sessions of their own
                    process.kill()
                    for tool in tools:
                        with contextlib.suppress(psutil.Error):
                            tool.kill()


class Claude:
    """A pane, and the Claude Code in it."""

    def __init__(self, stage, pane):
        self.stage = stage
        self.box = stage.box
        self.pane = pane
        self.pid = None

    def launch(self, *arguments, mode="manual"):
        """Types the command into the pane's shell."""
        command = ["claude", "--permission-mode", mode, *map(str, arguments)]
        self.keys(shlex.join(command), "Enter")
        return self.find()

    def find(self):
        """Waits for a Claude Code in the pane, and takes its pid from its `.key` file's name."""
        shell = psutil.Process(int(self.box.format("#{pane_pid}", self.pane)))

        def started():
            pids = (process.pid for process in (shell, *shell.children(recursive=True)))
            sessions = self.box.config_dir / "sessions"
            return next((pid for pid in pids if any(sessions.glob(f"{pid}.*"))), None)

        self.pid = self.until(started)
        return self

    def ready(self):
        self.until(lambda: self.file.get("status") == "idle" and "\n❯" in self.screen)
        return self

    def exited(self):
        self.until(lambda: not psutil.pid_exists(self.pid))
        return self

    @property
    def file(self):
        """Its pid file; empty while there is none."""
        return next((file for file in self.stage.pid_files() if file["pid"] == self.pid), {})

    @property
    def transcript(self):
        slug = re.sub("[^A-Za-z0-9]", "-", (file := self.until(lambda: self.file))["cwd"])
        return self.box.config_dir / "projects" / slug / f"{file['sessionId']}.jsonl"

    @property
    def screen(self):
        return self.box.tmux("capture-pane", "-p", "-t", self.pane)

    def keys(self, *keys):
        self.box.tmux("send-keys", "-t", self.pane, *keys)

    def say(self, text):
        """Types a prompt or a slash command, and sends it."""
        self.keys("-l", text)
        self.until(lambda: text in self.screen.rpartition("\n❯")[2])
        self.keys("Enter")

    def play(self, *steps):
        """Starts a turn in which the model takes these steps."""
        self.say(self.stage.api.script(*steps))

    def until(self, condition, explain=str):
        return until(condition, PATIENCE, lambda: f"{explain()}\n{self.file}\n{self.screen}")

    def reply(self, key):
        """Presses a key in the dialog, once that takes keys: it drops those of its first moment."""
        self.until(lambda: self.file.get("status") == "waiting" or "❯ 1. " in self.screen)
        time.sleep(_DEAF_FOR)
        self.keys(key)

    def trust(self):
        self.shows("Yes, I trust")
        time.sleep(_DEAF_FOR)
        self.keys("Down")
        self.shows("❯ Yes, I trust")
        self.keys("Enter")

    def shows(self, text):
        self.until(lambda: text in self.screen)

    def record(self, **expected):
        """Waits until `lookout list` gives it those fields, and returns its record."""
        return self.box.record(self.pid, PATIENCE, **expected)
