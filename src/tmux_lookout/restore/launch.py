"""Starts a conversation in a pane.

The command goes into a script. Only that script's path is typed, which is safe in any shell.
"""

import os
import shlex
import time

from tmux_lookout.adapters.resuming import Resumption
from tmux_lookout.restore import prompt, store
from tmux_lookout.restore.store import StoredSession
from tmux_lookout.system import paths, shell
from tmux_lookout.system.files import remove, write_atomically
from tmux_lookout.tmux import shells
from tmux_lookout.tmux.server import Server

_PROMPT_WITHIN = 8.0


def folder() -> str:
    return paths.private_folder(os.path.join(paths.state_dir(), "resuming"))


class Launch:
    """One conversation on its way back, in its old pane or else in a new window."""

    def __init__(
        self, server: Server, conversation: StoredSession, how: Resumption, old_pane: str | None
    ) -> None:
        self.conversation, self.how = conversation, how
        self.pane = old_pane or shells.open_window(server, conversation.target, conversation.cwd)
        self._server = server
        self._is_sent = False
        self._replace_shell_at = float("inf") if old_pane else time.monotonic() + _PROMPT_WITHIN
        self._script = os.path.join(folder(), conversation.session_id)
        lines = (
            'rm -f -- "$0"',
            f'PATH="$PATH":{shlex.quote(os.pathsep.join(store.resuming().program_folders))}',
            f"cd -- {shlex.quote(conversation.cwd)} && exec env {shlex.join(how.command)}\n",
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
            shells.type_line(self._server, self.pane, f" sh {shell.quote(self._script)}")
            self._is_sent = True
        elif time.monotonic() > self._replace_shell_at:
            # No prompt that we know, or a start-up file asks something: do without the shell.
            shells.replace_shell(self._server, self.pane, "sh", self._script)
            self._is_sent = True

    def close(self) -> None:
        """What has not begun by now never will, so a second restore cannot start it twice."""
        remove(self._script)
