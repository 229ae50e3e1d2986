"""Runs a real program in a sandbox's tmux server, against the fake API.

Each scenarios/<program>/driver.py has a subclass, also named Stage:

    with Stage(box.serve(), version) as stage:
        agent = stage.start("api")
        agent.play(stage.command("git push origin main"))
        agent.record(state="awaiting_permission")
"""

import contextlib
import json
import os
import shlex
from pathlib import Path

import psutil

from scenarios.shared import npm
from scenarios.shared.fake_api import FakeApi
from scenarios.shared.pane import Pane


class Stage:
    """Puts one version of a program on the sandbox's PATH, with the fake API as its model."""

    program: str
    package: str
    """Its name on npm."""
    tested: tuple[str, ...]
    pane_class: type[Pane]
    command_tool: str
    """The `tool` that lookout gives for `command`."""

    def __init__(self, box, version):
        self.box = box
        self.version = version
        self.api = FakeApi()
        if not (box.bin / "node").exists():
            (box.bin / "node").symlink_to(npm.NODE)
        self.variables = {"SHELL": str(box.bin / "bash")}
        self.export(**self.set_up())

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    @classmethod
    def install(cls, version):
        return npm.install(cls.program, cls.package, version)

    def set_up(self):
        """Writes the settings that the program needs here, and returns the variables."""
        raise NotImplementedError

    def trust(self, folder):
        """Saves the program from asking whether to trust that folder."""

    def command(self, text):
        """The step in which the model wants to run that command, and the program asks first."""
        raise NotImplementedError

    def export(self, **variables):
        """Changes the program's environment from its next start on. None removes a variable."""
        self.variables = {k: v for k, v in (self.variables | variables).items() if v is not None}
        # In a wrapper and not in tmux's environment, so that they outlast a server's restart.
        exports = "".join(f"export {k}={shlex.quote(v)}\n" for k, v in self.variables.items())
        program = shlex.quote(str(self.install(self.version)))
        wrapper = self.box.bin / self.program
        wrapper.write_text(f'#!/bin/sh\n{exports}exec {program} "$@"\n')
        wrapper.chmod(0o755)

    def write(self, name, content):
        """Writes text, or else JSON, to that file under the home."""
        path = self.box.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def folder(self, name, trusted=True):
        path = self.box.home / ("work" if trusted else "new") / name
        path.mkdir(parents=True, exist_ok=True)
        if trusted:
            self.trust(path)
        return path

    def shell(self, name, *, trusted=True, size=None):
        """A new window with a shell in the folder `name`."""
        where = ("-d", "-t", "main:", "-c", self.folder(name, trusted))
        pane = self.box.tmux("new-window", *where, "-PF", "#{pane_id}", "bash", "--norc")
        if size:
            self.box.tmux("resize-window", "-t", pane, "-x", size[0], "-y", size[1])
        return self.pane_class(self, pane)

    def start(self, name, *arguments, size=None, **options):
        """The program at its prompt, under a shell in a new window."""
        return self.shell(name, size=size).launch(*arguments, **options).ready()

    def close(self):
        self.end_agents()
        self.api.close()

    def processes(self):
        """This copy's processes that have the sandbox's home. Daemons and jobs are in no pane."""
        folders = (npm.CACHE / self.program, self.box.home)
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                paths = [Path(process.exe())]
                if paths == [Path(os.path.realpath(npm.NODE))]:
                    paths = map(Path, process.cmdline())
                is_ours = any(path.is_relative_to(folder) for path in paths for folder in folders)
                if is_ours and process.environ().get("HOME") == str(self.box.home):
                    yield process

    def end_agents(self):
        """Kills those, and the commands that they run, which have sessions of their own."""
        while found := list(self.processes()):
            for process in found:
                with contextlib.suppress(psutil.Error):
                    for doomed in (process, *process.children(recursive=True)):
                        with contextlib.suppress(psutil.Error):
                            doomed.kill()
