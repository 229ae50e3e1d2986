"""Starts a conversation in a pane, after a trial of the conditions that it would get there.

The commands go into a script. Only that script's path is typed, which is safe in any shell.
"""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import time

import msgspec

from tmux_lookout.restore import prompt, trial
from tmux_lookout.restore.plan import Resume
from tmux_lookout.restore.session_file import resuming
from tmux_lookout.system import paths, shell
from tmux_lookout.system.files import remove, write_atomically
from tmux_lookout.tmux import panes, shells
from tmux_lookout.tmux.server import Server, path_text

PROMPT_WITHIN = 8.0


def folder() -> str:
    return paths.private_folder(os.path.join(paths.state_dir(), "resuming"))


class _Script:
    """The files of one start. The script removes itself as it begins."""

    def __init__(self, resume: Resume, *, only_trial: bool = False) -> None:
        stored, how = resume.conversation, resume.how
        self.path = os.path.join(folder(), stored.session_id)
        self.request, self._reasons = f"{self.path}.trial", f"{self.path}.reasons"
        self.remove()
        steps = [f"cd -- {shlex.quote(stored.cwd)}"]
        if stored.conditions and not resume.anyway:
            request = trial.Request(stored.program, stored.conditions, self._reasons)
            write_atomically(self.request, msgspec.json.encode(request))
            python = (sys.executable, "-PEm", trial.__name__, self.request)
            steps.append(shlex.join(["env", *how.environment, *python]))
        if not only_trial:
            steps.append(shlex.join(["exec", "env", *how.environment, *how.command, *how.flags]))
        folders = [
            stored.conditions.found_in if stored.conditions else None,
            *resuming(stored.program).program_folders(),
        ]
        more = shlex.quote(os.pathsep.join(filter(None, folders)))
        lines = (
            'rm -f -- "$0"',
            f'command -v {shlex.quote(how.command[0])} >/dev/null || PATH="$PATH":{more}',
            " && ".join(steps),
        )
        write_atomically(self.path, "\n".join(lines).encode(errors="surrogateescape") + b"\n")

    def reasons(self) -> str | None:
        """Why the trial has held it back."""
        with contextlib.suppress(FileNotFoundError), open(self._reasons, encoding="utf-8") as file:
            return file.read()
        return None

    def remove(self) -> None:
        """What has not begun by now never will, so a second restore cannot start it twice."""
        for path in (self.path, self.request, self._reasons):
            remove(path)


def forecast(resume: Resume, environment: dict[str, str]) -> str | None:
    """Why a launch would be held back. A login shell with that environment stands in for a pane's."""
    script = _Script(resume, only_trial=True)
    command = [environment["SHELL"], "-l", "-i", "-c", f"sh {shell.quote(script.path)}"]
    quiet = subprocess.DEVNULL
    try:
        with subprocess.Popen(
            command,
            cwd=resume.conversation.cwd,
            env=environment,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        ) as child:
            try:
                child.wait(PROMPT_WITHIN + trial.TAKES_AT_MOST)
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
        return script.reasons()
    except FileNotFoundError:  # there is no such shell
        return None
    finally:
        script.remove()


class Launch:
    """One conversation on its way back, in its old pane or else in a new window."""

    def __init__(self, server: Server, resume: Resume, old_pane: str | None) -> None:
        stored = resume.conversation
        self.resume = resume
        self.pane = old_pane or shells.open_window(server, stored.target, stored.cwd)
        self.is_new_pane = old_pane is None
        self.script = _Script(resume)
        self._server = server
        self._is_sent = False
        self._made_at = time.monotonic()

    @property
    def has_begun(self) -> bool:
        return not os.path.exists(self.script.path)

    @property
    def is_in_trial(self) -> bool:
        return self.has_begun and os.path.exists(self.script.request)

    def has_ended(self) -> bool:
        return self.has_begun and prompt.is_idle(self._server, self.pane)

    def advance(self) -> None:
        """Call until it has begun."""
        if self._is_sent:
            return
        path = path_text(self.script.path)
        if prompt.is_idle(self._server, self.pane):
            shells.type_line(self._server, self.pane, f" sh {shell.quote(path)}")
            self._is_sent = True
        elif self.is_new_pane and time.monotonic() > self._made_at + PROMPT_WITHIN:
            # No prompt that we know, or a start-up file asks something: do without the shell.
            panes.respawn(self._server, self.pane, ("sh", path))
            self._is_sent = True
