"""Starts a conversation in a pane.

The command goes into a script, so that what a shell of unknown kind is typed holds nobody's text.
"""

import contextlib
import os
import shlex
import time

from tmux_lookout.restore import prompt
from tmux_lookout.restore.plan import Resume
from tmux_lookout.system import paths, shell
from tmux_lookout.system.files import write_atomically
from tmux_lookout.tmux.server import Server

_PROMPT_WITHIN = 8.0


def folder() -> str:
    return paths.private_folder(os.path.join(paths.state_dir(), "resuming"))


class Launch:
    def __init__(self, server: Server, resume: Resume, pane: str, *, is_new_pane: bool) -> None:
        self.resume = resume
        self.pane = pane
        self._server = server
        self._is_new_pane = is_new_pane
        self._is_sent = False
        self._made_at = time.monotonic()
        self._script = os.path.join(folder(), resume.conversation.session_id)
        lines = (
            'rm -f -- "$0"',
            'command -v claude >/dev/null || PATH="$PATH:$HOME/.local/bin:$HOME/.claude/local"',
            f"cd -- {shlex.quote(resume.conversation.cwd)} &&",
            f"exec env {shlex.join(resume.command)}\n",
        )
        write_atomically(self._script, "\n".join(lines).encode())

    @property
    def has_begun(self) -> bool:
        return not os.path.exists(self._script)

    def has_ended(self) -> bool:
        return self.has_begun and prompt.is_idle(self._server, self.pane)

    def advance(self) -> None:
        """Call until it has begun."""
        if self._is_sent:
            return
        if prompt.is_idle(self._server, self.pane):
            prompt.type_line(self._server, self.pane, f" sh {shell.quote(self._script)}")
            self._is_sent = True
        elif self._is_new_pane and time.monotonic() > self._made_at + _PROMPT_WITHIN:
            # No prompt that we know, or a start-up file asks something: do without the shell.
            self._server.run(("respawn-pane", "-k", "-t", self.pane, "--", "sh", self._script))
            self._is_sent = True

    def close(self) -> None:
        """What has not begun by now never will, so a second restore cannot start it twice."""
        with contextlib.suppress(FileNotFoundError):
            os.unlink(self._script)
